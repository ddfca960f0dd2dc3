//! Packages: as they come, and inside a valid frame so that the checksum does not hide the body.

#![no_main]

use gasworks::package::Package;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|body: &[u8]| {
    let (version, length) = (
        Package::VERSION.to_le_bytes(),
        (body.len() as u64).to_le_bytes(),
    );
    let mut framed = [&b"\x89GWPACK\n"[..], &version, &length, body].concat();
    framed.extend(blake3::hash(&framed).as_bytes());
    for package in [body, &framed]
        .map(Package::from_bytes)
        .into_iter()
        .flatten()
    {
        assert_eq!(
            Package::from_bytes(&package.to_bytes().unwrap()).unwrap(),
            package
        );
    }
});
