//! Unreal's tables and a game's own, as CSV, as JSON and as a workbook.

#![no_main]

use gasworks::Content;
use gasworks::unreal::UnrealFile;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    for name in ["T.csv", "T.json", "T.xlsx"] {
        let template = "templates.T.attributes.'$Name' = '$A + T.B(level)'";
        if let Err(errors) = Content::builder()
            .file(name, bytes)
            .toml("a.toml", template)
            .build()
        {
            drop(errors.to_string());
        }
    }
    for name in ["T.csv", "T.json"] {
        match UnrealFile::from_bytes(name, bytes) {
            Err(errors) => drop(errors.to_string()),
            Ok(file) => {
                for (_, keys) in file.curves() {
                    assert!(!keys.is_empty() && keys.is_sorted_by(|a, b| a[0] < b[0]));
                    assert!(keys.as_flattened().iter().all(|number| number.is_finite()));
                }
                _ = Content::builder().file(name, bytes).build();
            }
        }
    }
});
