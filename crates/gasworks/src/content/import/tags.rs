//! Imported tags and their redirects.

use std::collections::{HashMap, HashSet};

use super::Import;
use crate::content::document::Document;
use crate::content::node::{Entry, Value};
use crate::content::read::MAX_REDIRECTS_IN_A_ROW;
use crate::unreal::parents;

pub(super) fn add(imports: &[Import], document: &mut Document) {
    add_tags(imports, document);
    add_redirects(imports, document);
}

/// Unreal lets any number of files declare a tag.
fn add_tags(imports: &[Import], document: &mut Document) {
    let section = document.section_mut("tags");
    let mut declared: HashSet<_> = section.iter().map(|tag| tag.key.to_lowercase()).collect();
    let mut tags: Vec<_> = imports
        .iter()
        .flat_map(|import| import.data.tags.iter().map(move |tag| (import, tag)))
        .collect();
    tags.sort_by_key(|&(_, tag)| (&tag.name, &tag.value));
    for (import, tag) in tags {
        if declared.insert(tag.name.to_lowercase()) {
            let comment = Value::Text(tag.value.clone());
            section.push(Entry::new(&tag.name, import.at(&tag.span), comment));
        }
    }
}

fn add_redirects(imports: &[Import], document: &mut Document) {
    let declared = document.section("tags").iter().map(|tag| &*tag.key);
    let tags: HashSet<_> = declared
        .flat_map(|tag| parents(tag).chain([tag]))
        .map(str::to_lowercase)
        .collect();
    let mut next: HashMap<_, _> = document
        .section("redirects")
        .iter()
        .filter_map(|old| Some((old.key.to_lowercase(), old.node.as_text()?.to_lowercase())))
        .collect();
    let mut added = Vec::new();
    for import in imports {
        for redirect in &import.data.redirects {
            let (name, at) = (&redirect.name, import.at(&redirect.span));
            let (old, new) = (name.to_lowercase(), redirect.value.to_lowercase());
            match next.get(&old) {
                _ if old == new => {}
                _ if tags.contains(&old) => document.warn(
                    at,
                    format!("the tag `{name}` still exists, so this redirect is skipped"),
                ),
                Some(other) if *other == new => {}
                Some(_) => document.warn(
                    at,
                    format!(
                        "another file redirects `{name}` elsewhere, so this redirect is skipped"
                    ),
                ),
                None => {
                    next.insert(old, new);
                    added.push((redirect, at));
                }
            }
        }
    }
    for (redirect, at) in added {
        let new = redirect.value.to_lowercase();
        let chain = std::iter::successors(Some(&new), |name| next.get(*name));
        if chain
            .take(MAX_REDIRECTS_IN_A_ROW)
            .any(|name| tags.contains(name))
        {
            let redirect = Entry::new(&redirect.name, at, Value::Text(redirect.value.clone()));
            document.section_mut("redirects").push(redirect);
        } else {
            let new = &redirect.value;
            document.warn(at, format!("`{new}` leads to no tag, so this redirect is skipped; declare a tag that C++ defined under `[tags]`"));
        }
    }
}
