//! What one client has of one item, and writing what it lacks.

use std::sync::Arc;

use gasworks::prediction::wire::{BitWriter, write_delta};

use super::entry::{Setting, StateBasis, Version};
use super::motion::write_bend;
use super::packet::MAX_TRENDS;
use super::repetition::{Copies, Feedback, Repetition};
use super::templates::{TemplateId, Templates};
use super::trend::Trend;
use super::{Item, Motion, Round};

/// How a change's urgency is scaled. An item's going costs a byte, and frees its slot.
const URGENCY_OF_GOING: f32 = 4.0;
const URGENCY_OF_NEWS: f32 = 2.0;
/// It has been sent as it is, and has most likely arrived.
const URGENCY_OF_REPEAT: f32 = 0.25;

/// What comes into sight while it matters less than this, past 15 m by default, is not said twice. If that
/// is lost, it is a round trip late.
const FAR: f32 = 0.4;

/// One slot's item.
#[derive(Debug)]
pub(super) struct Tracked {
    /// As it last was, if it has gone.
    pub item: Item,
    pub is_gone: bool,
    /// Nothing more is sent of it until a version that went by stream has arrived.
    pub is_on_stream: bool,
    /// The first packet that had it. Earlier ones were about the slot's last item.
    first_packet: Option<u32>,
    motion: Repetition,
    /// How many poses have been sent.
    poses: u32,
    /// The newest that the client is known to have.
    trend: Option<(Round, SentPose)>,
    /// Of its state, or of its going.
    news: Repetition,
    /// The last that was sent.
    version: Version,
    /// The newest that the client is known to have.
    state: Option<(Version, Arc<[u8]>)>,
    relevance: f32,
    /// It grows in each round that leaves the item out, so the far get their turn too.
    priority: f32,
}

/// A pose that a packet has, kept until the packet is acknowledged.
#[derive(Clone, Copy, Debug)]
pub(super) struct SentPose {
    number: u32,
    trend: Trend,
}

/// The same for what it says of an item's state.
#[derive(Clone, Debug)]
pub(super) enum News {
    State(Version, Arc<[u8]>),
    Gone,
}

/// An entry that has been written, but for its head.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub is_plain: bool,
    pub template: Option<TemplateId>,
    pub pose: Option<SentPose>,
    pub has_flight: bool,
    pub news: Option<News>,
}

impl Tracked {
    pub fn new(item: &Item, relevance: f32) -> Self {
        let mut tracked = Self {
            item: item.clone(),
            is_gone: true,
            is_on_stream: false,
            first_packet: None,
            motion: Repetition::default(),
            poses: 0,
            trend: None,
            news: Repetition::default(),
            version: Version::default(),
            state: None,
            relevance,
            priority: 0.0,
        };
        tracked.set(item, relevance);
        tracked
    }

    #[inline]
    pub fn set(&mut self, item: &Item, relevance: f32) {
        self.relevance = relevance;
        let is_back = std::mem::take(&mut self.is_gone);
        if is_back {
            (self.motion, self.news) = Default::default();
        }
        if is_back || !Arc::ptr_eq(&self.item.state, &item.state) {
            self.set_state(item, is_back);
        }
        // A bend is about one round, so the same bend in the next is another.
        let is_bent = matches!(item.motion, Some(Motion::Posed(_, Some(_))));
        if is_back {
            // It may have been hidden as it turned.
            self.set_motion(item.motion.map(Motion::unbent));
        } else if is_bent || self.item.motion != item.motion {
            self.set_motion(item.motion);
        }
    }

    fn set_state(&mut self, item: &Item, is_back: bool) {
        if is_back || self.item.state != item.state {
            self.news.restart(match is_back {
                true => self.copies_of_arrival(),
                false if self.item.jumps != item.jumps => Copies::Three,
                false => Copies::Two,
            });
        }
        let motion = self.item.motion;
        self.item = Item {
            motion,
            ..item.clone()
        };
    }

    #[inline]
    fn set_motion(&mut self, motion: Option<Motion>) {
        self.item.motion = motion;
        match motion {
            // A client takes silence to mean that a pose has not changed.
            Some(Motion::Posed(..)) => self.motion.restart(Copies::Endless),
            Some(Motion::Flying(_)) => self.motion.restart(self.copies_of_arrival()),
            None => self.motion = Repetition::default(),
        }
    }

    /// See [`Item::fetch`].
    #[inline]
    pub fn fetch(&self) -> u64 {
        let pose = self.trend.as_ref().map_or(0, |(_, pose)| pose.number);
        self.item.fetch() ^ u64::from(pose ^ self.poses ^ u32::from(self.is_gone))
    }

    fn copies_of_arrival(&self) -> Copies {
        match self.relevance < FAR {
            true => Copies::One,
            false => Copies::Two,
        }
    }

    pub fn let_go(&mut self) {
        if !std::mem::replace(&mut self.is_gone, true) {
            (self.motion, self.news) = Default::default();
            if self.first_packet.is_some() {
                self.news.restart(match self.item.motion {
                    // It would fly on through what it has hit.
                    Some(Motion::Flying(_)) => Copies::Three,
                    _ => Copies::Two,
                });
            }
        }
    }

    /// Whether the client is known to have its state, or to know that it has gone.
    #[inline]
    pub fn has_delivered_news(&self) -> bool {
        self.news.is_settled()
    }

    #[inline]
    pub fn is_due(&self, link: Feedback) -> bool {
        self.motion.is_due(link) || self.news.is_due(link)
    }

    /// Counts another round of waiting, and gives its priority.
    pub fn wait(&mut self) -> f32 {
        self.priority += match self.is_gone {
            true => URGENCY_OF_GOING,
            false if self.news.is_unsent() => URGENCY_OF_NEWS * self.relevance,
            false if self.motion.is_unsent() => self.relevance,
            false => URGENCY_OF_REPEAT * self.relevance,
        };
        self.priority
    }

    /// Writes what is due.
    #[inline]
    pub fn write(
        &self,
        out: &mut BitWriter,
        (setting, link): (Setting, Feedback),
        templates: &mut Templates,
    ) -> Draft {
        let (has_news, mut draft) = (self.news.is_due(link), Draft::default());
        if !has_news && let Some(pose) = self.write_plain(out, setting) {
            (draft.is_plain, draft.pose) = (true, Some(pose));
        } else if out.flag(self.is_gone) {
            draft.news = Some(News::Gone);
        } else {
            if out.flag(has_news) {
                self.write_state(out, templates, &mut draft);
            }
            // A client that is shown an item must know where.
            let is_due = self.motion.is_due(link) || (has_news && !self.motion.is_settled());
            let motion = self.item.motion.filter(|_| is_due);
            out.flag(motion.is_some());
            motion.inspect(|&it| self.write_motion(out, it, setting, &mut draft));
        }
        draft
    }

    /// The trend to write against, unless the client may have had to forget it.
    #[inline]
    fn kept_trend(&self) -> Option<(Round, &Trend)> {
        let (round, pose) = self.trend.as_ref()?;
        (self.poses - pose.number < MAX_TRENDS).then_some((*round, &pose.trend))
    }

    /// Writes nothing unless its pose can be a plain entry.
    #[inline]
    fn write_plain(&self, out: &mut BitWriter, setting: Setting) -> Option<SentPose> {
        let Some(Motion::Posed(pose, None)) = self.item.motion else {
            return None;
        };
        let (round, base) = self.kept_trend()?;
        let surprise = base.surprise(pose, setting.tick);
        (round == setting.usual_basis && (surprise.is_level() || !base.is_level)).then(|| {
            base.write(out, surprise, base.is_level);
            self.next_pose(base.next(pose, surprise, setting.tick))
        })
    }

    fn write_motion(
        &self,
        out: &mut BitWriter,
        motion: Motion,
        setting: Setting,
        draft: &mut Draft,
    ) {
        out.flag(matches!(motion, Motion::Flying(_)));
        let (pose, bend) = match motion {
            Motion::Posed(pose, bend) => (pose, bend),
            Motion::Flying(flight) => {
                flight.write(out, setting.tick);
                draft.has_flight = true;
                return;
            }
        };
        let (basis, base) = self.kept_trend().unzip();
        let base = base.copied().unwrap_or(Trend::unknown(setting.tick));
        let surprise = base.surprise(pose, setting.tick);
        setting.write_basis(out, basis);
        write_bend(out, bend);
        let is_level = out.flag(surprise.is_level());
        base.write(out, surprise, is_level);
        draft.pose = Some(self.next_pose(base.next(pose, surprise, setting.tick)));
    }

    #[inline]
    fn next_pose(&self, trend: Trend) -> SentPose {
        let number = self.poses + 1;
        SentPose { number, trend }
    }

    fn write_state(&self, out: &mut BitWriter, templates: &mut Templates, draft: &mut Draft) {
        let version = Version(self.version.0 + u32::from(self.news.is_unsent()));
        let known = self.state.as_ref();
        let known = known.map(|(known, state)| (version.0 - known.0, state));
        let (basis, template, base) = match known.filter(|(back, _)| *back < Version::KEPT) {
            Some((back, state)) => (StateBasis::Earlier(back), None, &state[..]),
            None => match templates.find_or_add(self.item.family, &self.item.state) {
                Some(id) => (
                    StateBasis::Template(id),
                    Some(id),
                    &*templates.get(id).state,
                ),
                None => (StateBasis::Nothing, None, &[][..]),
            },
        };
        version.write(out);
        basis.write(out);
        write_delta(out, base, &self.item.state);
        draft.template = template;
        draft.news = Some(News::State(version, self.item.state.clone()));
    }

    /// Notes that a packet has what [`write`](Self::write) last wrote.
    #[inline]
    pub fn note_sent(&mut self, draft: &Draft, packet: u32, link: Feedback) {
        self.first_packet.get_or_insert(packet);
        self.priority = 0.0;
        if let Some(pose) = &draft.pose {
            self.poses = pose.number;
            self.motion.note_sent(packet, link);
        }
        if draft.has_flight {
            self.motion.note_sent(packet, link);
        }
        if let Some(news) = &draft.news {
            if let News::State(version, _) = news {
                self.version = *version;
            }
            self.news.note_sent(packet, link);
        }
    }

    /// Whether a packet was about this item, and not the slot's last.
    #[inline]
    pub fn was_in(&self, packet: u32) -> bool {
        self.first_packet.is_some_and(|first| packet >= first)
    }

    #[inline]
    pub fn acknowledge_pose(&mut self, pose: SentPose, round: Round, packet: u32) {
        self.motion.acknowledge(packet);
        if self.trend.is_none_or(|(known, _)| known < round) {
            self.trend = Some((round, pose));
        }
    }

    pub fn acknowledge_flight(&mut self, packet: u32) {
        self.motion.acknowledge(packet);
    }

    pub fn acknowledge_news(&mut self, news: News, packet: u32) {
        self.news.acknowledge(packet);
        if let News::State(version, state) = news
            && self.state.as_ref().is_none_or(|it| it.0.0 < version.0)
        {
            self.state = Some((version, state));
        }
    }
}
