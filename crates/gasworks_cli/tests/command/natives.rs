//! A game embeds the command to simulate its own Rust code.

use std::sync::{Arc, Mutex};

use gasworks::native::{AttributeHooks, Executed};
use gasworks::{ActorMut, AttributeId, Context, Natives, Spec};
use gasworks_cli::{Status, Tool};

use crate::{folder, on_file};

#[derive(Clone, Default)]
struct Spy(Arc<Mutex<Vec<&'static str>>>);

impl Spy {
    fn note<T>(&self, hook: &'static str, result: T) -> T {
        self.0.lock().unwrap().push(hook);
        result
    }
}

impl AttributeHooks for Spy {
    fn pre_execute(&self, _: &mut Context, modifier: Executed) -> Option<f32> {
        self.note("pre-execute", Some(modifier.magnitude))
    }

    fn pre_base_change(&self, _: &Context, _: AttributeId, base: f32) -> f32 {
        self.note("pre-base", base)
    }

    fn pre_change(&self, _: &Context, _: AttributeId, current: f32) -> f32 {
        self.note("pre-change", current)
    }

    fn post_execute(&self, _: &mut ActorMut, _: &Spec, _: Executed) {
        self.note("post-execute", ());
    }
}

fn spied_on_damage() -> String {
    include_str!("../cases/26_meta_attribute.toml")
        .replace("meta = true", "meta = true, hooks = 'Spy'")
        + "[native]\nhooks = ['Spy']"
}

#[test]
fn hooks_run_in_order() {
    let (spy, folder) = (Spy::default(), folder(&[("a.toml", spied_on_damage())]));
    let log = spy.0.clone();
    let tool =
        Tool::default().with_natives(Natives::default().hooks("Spy", move |_| Ok(spy.clone())));
    let status = tool.run(
        ["simulate".as_ref(), folder.path().as_os_str()],
        &mut Vec::new(),
        &mut Vec::new(),
    );
    assert_eq!(status, Status::Passed);
    assert_eq!(
        log.lock().unwrap()[..4],
        ["pre-execute", "pre-base", "pre-change", "post-execute"]
    );
}

#[test]
fn the_plain_command_checks_such_content_but_cannot_run_it() {
    on_file("check", spied_on_damage()).exits(0);
    on_file("simulate", spied_on_damage())
        .exits(2)
        .complains("`Spy` is Rust code");
}
