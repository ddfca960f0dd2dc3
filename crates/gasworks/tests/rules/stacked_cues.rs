//! A looping cue's magnitude follows its effect's stacks.

use crate::Solo;

#[test]
fn a_looping_cues_magnitude_follows_stacks_up_and_down() {
    let mut game = Solo::new(
        "tags.'GameplayCue.Chill' = ''
         attributes.Speed = 9
         [effects.Chill]
         duration = 1
         stacking = { limit = 3, on_expire = 'remove_one' }
         modifiers = [{ attribute = 'Speed', add = -1 }]
         cues = ['GameplayCue.Chill', { cue = 'GameplayCue.Chill', magnitude = '10 * stacks' }]",
    );
    let magnitudes = |game: &Solo| {
        let cues = game.state().looping_cues(game.world.content());
        cues.map(|cue| cue.magnitude).collect::<Vec<_>>()
    };
    for expected in [10.0, 20.0, 30.0, 30.0] {
        game.apply("Chill").unwrap();
        assert_eq!(magnitudes(&game), [None, Some(expected)]);
    }
    game.wait(1.0);
    assert_eq!(
        (magnitudes(&game), game.value("Speed")),
        (vec![None, Some(20.0)], 7.0)
    );
}
