//! Whom a projectile's splash reaches.

use gasworks::{NewActor, Vector, Wall};

use crate::Solo;

#[test]
fn a_wall_shields_from_a_splash_on_its_other_side() {
    let mut game = Solo::new(
        "attributes.Health = 100
         effects.Blast.modifiers = [{ attribute = 'Health', add = -10 }]
         projectiles.Rocket = { speed = 31, splash = 3, on_hit = ['Blast'] }
         abilities.Fire.steps = [{ spawn = 'Rocket' }]",
    );
    let wall = Wall::new(Vector::new(10.1, -9.0, -9.0), Vector::new(10.6, 9.0, 9.0));
    game.world.space_mut().add_wall(wall);
    let bystanders = [9.0, 11.5].map(|x| {
        let (id, place) = (
            game.world.spawn(NewActor::default()).unwrap(),
            Vector::new(x, 0.0, 1.0),
        );
        game.world.space_mut().place(id, place, 0.4);
        id
    });
    game.activate("Fire").unwrap();
    game.wait(1.0);
    let health = bystanders.map(|id| game.world.value(id, game.id("Health")));
    assert_eq!(health, [Some(90.0), Some(100.0)]);
}
