//! Sounds, each a sum of tones and filtered noise that die away.

use std::f32::consts::TAU;
use std::io::Cursor;

const RATE: u32 = 22_050;

/// One part of a sound. Times are in seconds.
#[derive(Clone, Copy)]
struct Voice {
    is_noise: bool,
    /// In hertz, at its start and at its end. For noise, it is what the filter lets through.
    pitch: [f32; 2],
    length: f32,
    volume: f32,
    delay: f32,
    /// The part of its length over which it grows. It then dies away.
    attack: f32,
}

fn tone(from: f32, to: f32, length: f32, volume: f32) -> Voice {
    Voice {
        is_noise: false,
        pitch: [from, to],
        length,
        volume,
        delay: 0.0,
        attack: 0.01,
    }
}

fn noise(from: f32, to: f32, length: f32, volume: f32) -> Voice {
    Voice {
        is_noise: true,
        ..tone(from, to, length, volume)
    }
}

impl Voice {
    fn after(self, delay: f32) -> Self {
        Self { delay, ..self }
    }

    fn swelling(self, attack: f32) -> Self {
        Self { attack, ..self }
    }

    fn add_to(self, samples: &mut Vec<f32>, random: &mut fastrand::Rng) {
        let [first, count] = [self.delay, self.length].map(|it| (it * RATE as f32) as usize);
        samples.resize(samples.len().max(first + count), 0.0);
        let (mut phase, mut filtered) = (0.0f32, [0.0; 2]);
        for (index, sample) in samples[first..first + count].iter_mut().enumerate() {
            let part = index as f32 / count as f32;
            let step =
                TAU * self.pitch[0] * (self.pitch[1] / self.pitch[0]).powf(part) / RATE as f32;
            let openness = 1.0 - (-step).exp();
            phase = (phase + step) % TAU;
            filtered[0] += (random.f32() * 2.0 - 1.0 - filtered[0]) * openness;
            filtered[1] += (filtered[0] - filtered[1]) * openness;
            // A narrow filter lets less through, which this makes up for.
            let wave = if self.is_noise {
                2.0 * filtered[1] / openness.sqrt()
            } else {
                phase.sin()
            };
            let envelope = (part / self.attack).min(((1.0 - part) / (1.0 - self.attack)).powi(3));
            *sample += wave * envelope * self.volume;
        }
    }
}

/// Struck metal, whose overtones are no harmony.
fn clang(pitch: f32, length: f32, volume: f32) -> [Voice; 3] {
    [1.0, 2.76, 5.4].map(|it| tone(pitch * it, pitch * it, length / it.sqrt(), volume / it))
}

fn clack(delay: f32, pitch: f32) -> [Voice; 2] {
    [
        noise(6000.0, 1500.0, 0.05, 0.5).after(delay),
        tone(pitch, pitch * 0.7, 0.07, 0.3).after(delay),
    ]
}

/// Each with its name, as a WAV file.
pub fn all() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let chime = |index: usize| {
        let pitch = [523.0, 659.0, 988.0][index];
        tone(pitch, pitch, 0.3, 0.3).after(0.07 * index as f32)
    };
    let sounds = [
        (
            "rifle",
            vec![
                noise(7000.0, 900.0, 0.14, 0.9),
                tone(240.0, 70.0, 0.1, 0.8),
                noise(900.0, 300.0, 0.3, 0.2),
            ],
        ),
        (
            "scattergun",
            [
                &[
                    noise(5000.0, 250.0, 0.45, 1.2),
                    tone(140.0, 42.0, 0.25, 1.1),
                ][..],
                &clack(0.45, 500.0),
                &clack(0.58, 700.0),
            ]
            .concat(),
        ),
        (
            "launcher",
            vec![
                tone(110.0, 45.0, 0.2, 0.9),
                noise(600.0, 3000.0, 0.7, 0.5).swelling(0.12),
            ],
        ),
        (
            "explosion",
            vec![
                noise(2500.0, 60.0, 1.4, 1.4),
                tone(85.0, 28.0, 0.7, 1.1),
                noise(6000.0, 1500.0, 0.12, 0.6),
            ],
        ),
        ("bounce", clang(620.0, 0.2, 0.5).into()),
        (
            "reload",
            [clack(0.1, 420.0), clack(0.85, 300.0), clack(1.15, 650.0)].concat(),
        ),
        ("click", [clack(0.0, 380.0), clack(0.12, 560.0)].concat()),
        (
            "hit",
            vec![
                tone(1300.0, 1100.0, 0.07, 0.5),
                noise(5000.0, 3000.0, 0.02, 0.3),
            ],
        ),
        ("headshot", clang(1250.0, 0.4, 0.55).into()),
        (
            "hurt",
            [
                &clang(170.0, 0.22, 0.5)[..],
                &[noise(1500.0, 300.0, 0.1, 0.5)],
            ]
            .concat(),
        ),
        (
            "death",
            [
                clang(210.0, 0.7, 0.6),
                clang(480.0, 0.3, 0.3).map(|it| it.after(0.25)),
                [noise(6000.0, 2000.0, 0.9, 0.3); 3],
            ]
            .concat(),
        ),
        ("pickup", (0..3).map(chime).collect()),
        (
            "land",
            vec![tone(110.0, 50.0, 0.14, 0.7), noise(900.0, 200.0, 0.12, 0.4)],
        ),
        (
            "rewind",
            vec![
                tone(1400.0, 180.0, 0.6, 0.35).swelling(0.5),
                noise(400.0, 5000.0, 0.6, 0.25).swelling(0.7),
            ],
        ),
    ];
    let mixed = sounds.into_iter().map(|(name, voices)| {
        let (mut samples, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
        voices
            .into_iter()
            .for_each(|voice| voice.add_to(&mut samples, &mut random));
        (name, samples)
    });
    mixed
        .chain([("hum", hum())])
        .map(|(name, samples)| (name, wav(&samples)))
}

/// Whole numbers of waves in its one second, so that it loops without a click.
fn hum() -> Vec<f32> {
    let partials = [(110.0, 0.25), (112.0, 0.15), (220.0, 0.1), (331.0, 0.05)];
    let sample = |index: u32| {
        let seconds = index as f32 / RATE as f32;
        partials
            .iter()
            .map(|(pitch, volume)| (TAU * pitch * seconds).sin() * volume)
            .sum()
    };
    (0..RATE).map(sample).collect()
}

fn wav(samples: &[f32]) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let written = hound::WavWriter::new(&mut file, spec).and_then(|mut writer| {
        // Loud parts are pressed together rather than cut off.
        samples
            .iter()
            .try_for_each(|it| writer.write_sample((it.tanh() * 30_000.0) as i16))?;
        writer.finalize()
    });
    written.expect("memory can be written to");
    file.into_inner()
}
