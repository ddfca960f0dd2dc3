//! Unreal's `.ini` files. What a package keeps of one must say the same.

#![no_main]

use gasworks::Content;
use gasworks::package::Package;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    match Content::builder().file("a.ini", bytes).build() {
        Err(errors) => drop(errors.to_string()),
        Ok(content) => {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join("a.ini"), bytes).unwrap();
            let package = Package::from_path(folder.path()).unwrap();
            let packed = Content::builder().package(&package).build().unwrap();
            assert_eq!(packed.hash(), content.hash());
        }
    }
});
