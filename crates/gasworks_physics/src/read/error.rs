//! Why a level's file is refused.

use super::{MAX_EXTENT, MAX_NODES, MAX_TRIANGLES};

/// What is wrong with a level's file, and what would put it right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// It is neither binary glTF nor JSON.
    #[error("it is not a glTF file; export the level as glTF 2.0")]
    NotGltf,
    /// It is the note that Git LFS leaves in place of a file.
    #[error("it is only a Git LFS pointer; fetch the file with `git lfs pull`")]
    LfsPointer,
    /// It is JSON in another encoding than glTF's.
    #[error("it is UTF-16 text, and glTF is UTF-8; save it as UTF-8")]
    Utf16,
    /// It has this version of glTF.
    #[error("it is glTF {0}; export the level as glTF 2.0")]
    Version(String),
    /// It ends early.
    #[error("it is cut short; copy or export it again")]
    Truncated,
    /// Its meshes are compressed with this extension.
    #[error("its meshes are compressed with `{0}`; export it without compression")]
    Compressed(String),
    /// It places copies of meshes with an extension.
    #[error("it uses `EXT_mesh_gpu_instancing`; export it without GPU instances")]
    Instanced,
    /// It requires this extension, which may change its shape.
    #[error("it requires the extension `{0}`, which is not supported; export it without that")]
    Extension(String),
    /// The file with this URI was not given.
    #[error("its buffer `{0}` is missing; keep that file beside it, or export a `.glb`")]
    MissingBuffer(String),
    /// It breaks this rule of glTF.
    #[error("{0}; the file is damaged, so export it again")]
    Damaged(String),
    /// Its scene has nothing solid.
    #[error("its scene has no triangles; export it with its meshes")]
    NoTriangles,
    /// Its JSON would take too much memory.
    #[error("it describes too many things; join its meshes, and export it without animations")]
    TooComplex,
    /// It has this many nodes.
    #[error("it has {0} nodes, and a level may have {MAX_NODES}; join its meshes")]
    TooManyNodes(usize),
    /// Each copy of a mesh counts.
    #[error("it has more than {MAX_TRIANGLES} triangles; export a simpler copy for collision")]
    TooManyTriangles,
    /// This node is too far from the origin.
    #[error(
        "the node {0} reaches more than {MAX_EXTENT} units from the origin; move it or scale it down"
    )]
    TooFar(String),
}

pub(super) fn damaged(why: impl Into<String>) -> LevelError {
    LevelError::Damaged(why.into())
}
