//! Unreal's object paths, reduced to names.

/// `Yard` for `/Game/Maps/Yard.Yard`, `BP_Duel` for `/Game/BP_Duel.BP_Duel_C`, and `DuelMode` for
/// `/Script/Shooter.DuelMode`. What is not a path stays as it is.
pub(crate) fn short_name(reference: &str) -> &str {
    // A reference copied from the editor is `Class'path'`.
    let path = reference.split('\'').nth(1).unwrap_or(reference);
    let path = path.trim_matches('"');
    if !path.starts_with('/') {
        return reference;
    }
    let without_options = path.split('?').next().unwrap_or(path);
    let last = without_options.rsplit('/').next().unwrap_or(path);
    match last.split_once('.') {
        Some((_, class)) if path.starts_with("/Script/") => class.trim(),
        Some((asset, _)) => asset,
        None => last,
    }
}
