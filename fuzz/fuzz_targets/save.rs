//! Reads a save, restores it in two ways and under two contents, and plays on.
#![no_main]

use std::sync::LazyLock;

use gasworks::native::{Progress, Step, StepContext};
use gasworks::save::{Encoding, Save};
use gasworks::{Content, Error, Natives, Span, World};
use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};

const TEXT: &str = include_str!("../../crates/gasworks/tests/saves/v1/content.toml");
const BINARY: &[u8] = include_bytes!("../../crates/gasworks/tests/saves/v1/world.sav");
const HEADER: usize = 32;

/// Random bytes would seldom decode, so the fuzzer edits this instead.
static SAMPLE: LazyLock<Value> = LazyLock::new(|| {
    let text = include_str!("../../crates/gasworks/tests/saves/v1/world.json");
    serde_json::from_str(text).unwrap()
});

static PLACES: LazyLock<Vec<String>> = LazyLock::new(|| places(&SAMPLE, String::new()));

/// As it was played, and after a patch.
static CONTENTS: LazyLock<[Content; 2]> = LazyLock::new(|| {
    let patched = TEXT
        .replace("Tether", "Leash")
        .replace("every = 0.4", "every = 0.5")
        .replace("\"Charge\", \"Swing\"", "\"Swing\"")
        .replace("effects = [\"Regenerate\"]", "effects = [\"Ward\"]")
        .replace("effects = [\"Bulwark\"]", "effects = [\"Burn\"]")
        .replace("live(source.Power)", "Toughness");
    [TEXT, &patched].map(|text| {
        let natives = Natives::default().step("CountTo", |_| Ok(CountTo));
        let builder = Content::builder().toml("content.toml", text);
        builder.natives(natives).build().unwrap()
    })
});

struct CountTo;

impl Step for CountTo {
    fn run(&self, step: &mut StepContext) -> Result<Progress, Error> {
        let count: u8 = step.recall().unwrap_or(0);
        step.remember(&count.wrapping_add(1))?;
        Ok(Progress::Wait(Span::per_tick(4)))
    }
}

fn places(value: &Value, path: String) -> Vec<String> {
    let inside: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..)
            .map(|index: u32| index.to_string())
            .zip(items)
            .collect(),
        Value::Object(fields) => fields.keys().cloned().zip(fields.values()).collect(),
        _ => Vec::new(),
    };
    let deeper = inside
        .into_iter()
        .flat_map(|(key, item)| places(item, format!("{path}/{key}")));
    deeper.chain([path.clone()]).collect()
}

/// Gives a field another number, or the value that the same field has elsewhere.
fn edit(document: &mut Value, (place, how, bits): (u16, u8, u64)) {
    let place = &PLACES[usize::from(place) % PLACES.len()];
    let field = place.rsplit('/').next();
    let alike: Vec<_> = PLACES
        .iter()
        .filter(|it| it.rsplit('/').next() == field)
        .collect();
    let elsewhere = SAMPLE.pointer(alike[bits as usize % alike.len()]).unwrap();
    let Some(value) = document.pointer_mut(place) else {
        return;
    };
    match (how % 4, value) {
        (0, value) => *value = elsewhere.clone(),
        (1, Value::Array(items)) => items.truncate(bits as usize % 4),
        (_, Value::Array(items)) => items.extend(elsewhere.get(0).cloned()),
        (_, Value::Object(fields)) => {
            fields.extend(elsewhere.as_object().cloned().unwrap_or_default());
            let (mut index, doomed) = (0.., usize::from(how / 4));
            fields.retain(|_, _| index.next() != Some(doomed));
        }
        (_, Value::Bool(flag)) => *flag ^= true,
        (1, value) if value.is_f64() => *value = json!(f32::from_bits(bits as u32)),
        (_, value) if value.is_number() => *value = json!(bits as i64 >> (how / 4)),
        (_, value) => {
            *value = SAMPLE
                .pointer(&PLACES[bits as usize % PLACES.len()])
                .unwrap()
                .clone()
        }
    }
}

/// The binary sample with bytes put into its body, and a checksum that fits.
fn spliced(at: u16, inserted: &[u8]) -> Vec<u8> {
    let mut body = BINARY[HEADER..].to_vec();
    let at = usize::from(at) % body.len();
    body.splice(
        at..body.len().min(at + inserted.len()),
        inserted.iter().copied(),
    );
    let length = (body.len() as u32).to_le_bytes();
    let hash = blake3::hash(&[&BINARY[8..12], &body].concat());
    [&BINARY[..12], &length, &hash.as_bytes()[..16], &body].concat()
}

fn play(mut world: World) {
    let content = world.content().clone();
    world.advance(Span::per_tick(5));
    for id in world.actors().map(|actor| actor.id()).collect::<Vec<_>>() {
        content
            .all()
            .for_each(|input| _ = world.actor_mut(id).press(input));
    }
    world.advance(Span::per_tick(2));
    world
        .actors()
        .for_each(|actor| actor.validate(&content).unwrap());
    let again = world.save().to_bytes(Encoding::Json).unwrap();
    Save::from_bytes(&again).unwrap();
}

fuzz_target!(|input: (u8, Vec<(u16, u8, u64)>, u16, &[u8])| {
    let (way, edits, at, raw) = input;
    let bytes = match way % 8 {
        0 => raw.to_vec(),
        1 => spliced(at, raw),
        _ => {
            let mut document = SAMPLE.clone();
            edits
                .into_iter()
                .take(12)
                .for_each(|it| edit(&mut document, it));
            document.to_string().into_bytes()
        }
    };
    let Ok(save) = Save::from_bytes(&bytes) else {
        return;
    };
    save.summary().to_string();
    let content = CONTENTS[usize::from(way >> 7)].clone();
    if way & 64 == 0 {
        World::load(content, &save)
            .into_iter()
            .for_each(|(world, _)| play(world));
    } else {
        let mut world = World::new(content, 0);
        if world.add_saved(&save).is_ok() {
            play(world);
        }
    }
});
