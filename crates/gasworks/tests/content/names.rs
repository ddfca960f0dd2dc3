//! Tags, redirects, inputs and look-ups.

use gasworks::{AttributeId, EffectId, InputId, Tag};

use crate::{load, refused};

#[test]
fn tags_imply_their_parents_and_match_only_their_own_line() {
    let content = load("[tags]\n'A.B.C' = ''\n'A-B' = ''\n'A.B2' = ''\nAB = ''");
    let names: Vec<_> = content.all::<Tag>().map(|tag| content.name(tag)).collect();
    assert_eq!(names, ["A", "A.B", "A.B.C", "A.B2", "A-B", "AB"]);
    for (held, wanted) in names
        .iter()
        .flat_map(|held| names.iter().map(move |wanted| (held, wanted)))
    {
        let expected = held == wanted || held.starts_with(&format!("{wanted}."));
        assert_eq!(
            content.matches(content.find(held).unwrap(), content.find(wanted).unwrap()),
            expected,
            "{held} {wanted}"
        );
    }
    assert_eq!(
        content.parent(content.find("A.B2").unwrap()),
        content.find("A").ok()
    );
}

#[test]
fn only_tags_ignore_case() {
    let content = load("tags.'State.Stun' = ''\nattributes.Health = 1");
    assert_eq!(
        content.name(content.find::<Tag>("state.STUN").unwrap()),
        "State.Stun"
    );
    assert_eq!(
        content.find::<AttributeId>("health").unwrap_err().nearest(),
        Some("Health")
    );
}

#[test]
fn children_inherit_owner_only() {
    let content = load(
        "[tags]\nSecret = { owner_only = true }\n'Secret.A.B' = ''\nOpen = ''\n[attributes]\nDamage = { meta = true }\nHealth = 1",
    );
    let hidden_tag = |name| content.is_owner_only(content.find::<Tag>(name).unwrap());
    let hidden_attribute = |name| content.is_owner_only(content.find::<AttributeId>(name).unwrap());
    assert_eq!(
        [
            hidden_tag("Secret.A.B"),
            hidden_tag("Open"),
            hidden_attribute("Damage"),
            hidden_attribute("Health")
        ],
        [true, false, true, false]
    );
}

#[test]
fn redirects_chain_and_leave_children_alone() {
    let content = load(
        "tags.'State.Stun.Child' = ''\neffects.Burn = {}\n[redirects]\nOld = 'Mid'\nMid = 'State.Stun'\nFire = 'Burn'",
    );
    assert_eq!(
        content.find::<Tag>("OLD").unwrap(),
        content.find("State.Stun").unwrap()
    );
    assert_eq!(
        content.find::<EffectId>("Fire").unwrap(),
        content.find("Burn").unwrap()
    );
    assert!(content.find::<Tag>("Old.Child").is_err());
}

#[test]
fn bad_redirects_and_tags_are_refused() {
    refused("redirects.A = 'a'", "circle: A -> a");
    refused(
        "tags.Stun = ''\nredirects.A = 'Stn'",
        "did you mean `Stun`?",
    );
    refused(
        "tags = { A = '', B = '' }\nredirects.A = 'B'",
        "still exists",
    );
    refused("tags.'A..B' = ''", "single dots");
    refused(
        "[tags]\nState.Stunned = ''",
        "needs quotes, as in `\"State.Stunned\"`",
    );
    refused("effects.' Burn' = {}", "start or end with a space");
}

#[test]
fn a_binding_declares_its_input() {
    let content = load(
        "inputs.Use = ''\nabilities.A = { input = 'Fire', cancel_input = 'Use' }\nitems.Gun.abilities = [{ ability = 'A', input = 'Alt' }]",
    );
    assert_eq!(
        content
            .all::<InputId>()
            .map(|input| content.name(input))
            .collect::<Vec<_>>(),
        ["Alt", "Fire", "Use"]
    );
    assert_eq!(
        content.ability_input(content.find("A").unwrap()),
        content.find("Fire").ok()
    );
}
