//! A map's `level`, and the nodes of it that other keys name.

use super::ContentReader;
use crate::content::node::{Node, hash_text};
use crate::content::problem::nearest;
use crate::content::{ContentHash, Flaw};
use crate::level::{LevelNode, Triangle};
use crate::{Map, Vector};

#[derive(Default)]
pub(super) enum Level {
    #[default]
    Absent,
    /// That has been reported, so the nodes that are named of it are not.
    Unreadable,
    /// A node's triangles are taken out as soon as a key has another use for it.
    Read(Vec<LevelNode>),
}

impl ContentReader<'_> {
    pub(super) fn level(&mut self, node: &Node) -> Option<Level> {
        Some(
            self.level_nodes(node)
                .map_or(Level::Unreadable, Level::Read),
        )
    }

    fn level_nodes(&mut self, node: &Node) -> Option<Vec<LevelNode>> {
        let path = self.text(node, "a path")?;
        let Some(physics) = &self.natives.physics else {
            return self.fail(node.at, "this program cannot read levels; give its content `gasworks_physics::natives()`, or in Bevy turn on the feature `physics`");
        };
        let source = &self.document.sources[node.at.file as usize].name;
        let nodes = self.level_files.load(source, path).and_then(|file| {
            let buffer =
                |uri: &str| Some(&*file.buffers.iter().find(|(known, ..)| known == uri)?.2);
            let nodes = physics.read_level(&file.bytes, &buffer);
            nodes.map_err(|why| format!("{path} cannot be read as a level: {why}"))
        });
        nodes
            .map_err(|why| self.report(node.at, Flaw::Unreadable(why)))
            .ok()
    }
}

impl Level {
    /// Of what counts in a level, so that a new texture or line end changes no hash.
    pub fn hash(&self) -> Option<blake3::Hash> {
        let Self::Read(nodes) = self else { return None };
        let mut hasher = blake3::Hasher::new();
        for node in nodes {
            hash_text(&mut hasher, &node.name);
            let counts = [node.parent.map_or(0, |it| it + 1), node.triangles.len()];
            hasher.update(counts.map(|it| (it as u64).to_le_bytes()).as_flattened());
            for &point in [node.position, node.facing]
                .iter()
                .chain(node.triangles.as_flattened())
            {
                hasher.update(<[f32; 3]>::from(point).map(f32::to_le_bytes).as_flattened());
            }
        }
        Some(hasher.finalize())
    }

    /// The nodes that a name picks, each with the triangles of all below it. They no longer block.
    pub fn take(&mut self, reader: &mut ContentReader, name: &Node) -> Option<Vec<LevelNode>> {
        let pattern = reader.text(name, "a node's name")?;
        let nodes = match self {
            Self::Absent => {
                return reader.fail(name.at, "this names a node, and the map has no `level`");
            }
            Self::Unreadable => return None,
            Self::Read(nodes) => nodes,
        };
        let is_picked = |name: &str| {
            pattern
                .strip_suffix('*')
                .map_or(name == pattern, |start| name.starts_with(start))
        };
        // For each node, the picked one that it is or is below.
        let (mut picked, mut owners) = (Vec::<LevelNode>::new(), Vec::<Option<usize>>::new());
        for node in nodes.iter_mut() {
            let triangles = std::mem::take(&mut node.triangles);
            let above = node.parent.and_then(|parent| *owners.get(parent)?);
            let owner = above.or_else(|| {
                is_picked(&node.name).then(|| {
                    picked.push(node.clone());
                    picked.len() - 1
                })
            });
            match owner {
                Some(owner) => picked[owner].triangles.extend(triangles),
                None => node.triangles = triangles,
            }
            owners.push(owner);
        }
        if picked.is_empty() {
            let meant = nearest(
                pattern.trim_end_matches('*'),
                nodes.iter().map(|node| &*node.name),
            );
            return reader.fail(
                name.at,
                Flaw::unknown_word("node", pattern, meant.as_slice()),
            );
        }
        Some(picked)
    }

    /// What no key has taken. `None` if there is no level.
    pub fn into_solid(self) -> Option<Vec<Triangle>> {
        let Self::Read(nodes) = self else { return None };
        Some(nodes.into_iter().flat_map(|node| node.triangles).collect())
    }
}

/// A node may be tilted, and a spot is not.
pub(super) fn heading(node: &LevelNode) -> Vector {
    node.facing
        .flattened()
        .direction()
        .unwrap_or(Vector::new(1.0, 0.0, 0.0))
}

/// The hash of content, given that of its text. Content without levels has just that.
pub(super) fn with_levels(text: ContentHash, maps: &[Map]) -> ContentHash {
    let levels = maps.iter().filter_map(|map| map.0.level_hash);
    levels.fold(text, |hash, level| {
        ContentHash(blake3::keyed_hash(&hash.0, level.as_bytes()).into())
    })
}
