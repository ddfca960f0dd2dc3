//! Every combination of the scenarios and the swept values.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::setting::MAX_CASES;
use super::{Problems, Setting, SettingValue, StudyOptions, revised};
use crate::diagnostic::Diagnostic;
use crate::project::{Staging, Suite};
use crate::scenario::{Measure, Mistake, Quantity, Scenario};
use crate::simulation::{self, RunOptions, Stage, Transcript};

pub(crate) struct Grid<'a> {
    options: &'a StudyOptions,
    pub stagings: Vec<Staging<'a>>,
    pub axes: Vec<(&'a str, Vec<SettingValue>)>,
}

/// One cell of a grid: a scenario with one value of each axis.
pub(crate) struct Case {
    pub label: Label,
    suite: Suite,
}

/// What tells a case from the others.
#[derive(Clone, Serialize)]
pub(crate) struct Label {
    pub file: String,
    pub variant: Option<String>,
    #[serde(serialize_with = "by_path")]
    pub values: Vec<Setting>,
}

fn by_path<S: Serializer>(settings: &[Setting], serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(settings.len()))?;
    settings
        .iter()
        .try_for_each(|it| map.serialize_entry(&it.path, &it.value))?;
    map.end()
}

impl<'a> Grid<'a> {
    /// There must be a staging. The first one's content has the tables that are swept.
    pub fn new(stagings: Vec<Staging<'a>>, options: &'a StudyOptions) -> Result<Self, Problems> {
        let (mut axes, mut cases) = (Vec::<(&str, Vec<_>)>::new(), stagings.len());
        for axis in &options.sweep {
            let mistake = |why| {
                [Diagnostic::of_command_line(format!(
                    "--sweep {}: {why}",
                    axis.path
                ))]
            };
            let values = axis.values(&stagings[0].suite.content).map_err(mistake)?;
            cases = cases.saturating_mul(values.len());
            if cases > MAX_CASES {
                return Err(mistake(format!("a grid may have {MAX_CASES} cells at most")).into());
            } else if axes.iter().any(|(path, _)| *path == axis.path) {
                return Err(mistake("this is swept twice".into()).into());
            } else if options.set.iter().any(|it| it.path == axis.path) {
                return Err(mistake("`--set` changes this too".into()).into());
            }
            axes.push((&axis.path, values));
        }
        Ok(Self {
            options,
            stagings,
            axes,
        })
    }

    pub fn len(&self) -> usize {
        self.stagings.len() * self.cases_of_each()
    }

    fn cases_of_each(&self) -> usize {
        self.axes.iter().map(|(_, values)| values.len()).product()
    }

    pub fn staging(&self, index: usize) -> Staging<'a> {
        self.stagings[index / self.cases_of_each()]
    }

    /// The last axis changes fastest.
    pub fn label(&self, index: usize) -> Label {
        let mut rest = index;
        let setting = |(path, values): &(&str, Vec<SettingValue>)| {
            let value = values[rest % values.len()].clone();
            rest /= values.len();
            Setting {
                path: path.to_string(),
                value,
            }
        };
        let mut values: Vec<_> = self.axes.iter().rev().map(setting).collect();
        values.reverse();
        let Staging { suite, scenario } = self.staging(index);
        Label {
            file: suite.file.name.clone(),
            variant: scenario.variant.clone(),
            values,
        }
    }

    pub fn case(&self, index: usize) -> Result<Case, Problems> {
        self.case_of(self.staging(index), index, &[])
    }

    /// The values of a case, and `more`, on any scenario.
    pub fn case_of(
        &self,
        staging: Staging,
        index: usize,
        more: &[Setting],
    ) -> Result<Case, Problems> {
        let label = self.label(index);
        let suite = revised(staging, &[&self.options.set, &label.values, more].concat())?;
        let mut case = Case { label, suite };
        let measures = case.further_measures(&self.options.show)?;
        case.scenario_mut().measures.extend(measures);
        Ok(case)
    }

    /// The headings of the columns that tell the cases apart.
    pub fn headings(&self) -> Vec<String> {
        let scenario = self.names_scenarios().then(|| "scenario".into());
        scenario
            .into_iter()
            .chain(self.axes.iter().map(|(path, _)| path.to_string()))
            .collect()
    }

    /// The cells under those headings.
    pub fn cells(&self, label: &Label) -> Vec<String> {
        let is_one_file = self
            .stagings
            .iter()
            .all(|it| it.suite.file.name == label.file);
        let scenario = self.names_scenarios().then(|| match &label.variant {
            Some(variant) if is_one_file => variant.clone(),
            _ => label.title(),
        });
        scenario
            .into_iter()
            .chain(label.values.iter().map(|it| it.value.to_string()))
            .collect()
    }

    fn names_scenarios(&self) -> bool {
        self.stagings.len() > 1 || self.axes.is_empty()
    }
}

impl Label {
    /// Without the values.
    pub fn title(&self) -> String {
        let variant = self.variant.as_ref().map(|it| format!(" ({it})"));
        format!("{}{}", self.file, variant.unwrap_or_default())
    }

    pub fn in_words(&self) -> String {
        let values = self.values.iter().map(Setting::to_string);
        [self.title()]
            .into_iter()
            .chain(values)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Case {
    pub fn staging(&self) -> Staging<'_> {
        Staging {
            suite: &self.suite,
            scenario: &self.suite.scenarios[0],
        }
    }

    pub fn scenario_mut(&mut self) -> &mut Scenario {
        &mut self.suite.scenarios[0]
    }

    pub fn run(&self, options: RunOptions) -> Result<Transcript, Problems> {
        let seed = options.seed;
        simulation::run(self.staging(), options).map_err(|mistake| {
            self.problem(Mistake::new(
                mistake.span,
                format!("{} (seed {seed})", mistake.message),
            ))
        })
    }

    pub fn problem(&self, mut mistake: Mistake) -> Problems {
        if !self.label.values.is_empty() {
            let values: Vec<_> = self.label.values.iter().map(Setting::to_string).collect();
            mistake.message = format!("with {}: {}", values.join(", "), mistake.message);
        }
        [mistake.in_file(&self.suite.file)].into()
    }

    /// The place of a measure among the scenario's.
    pub fn measure(&self, name: &str) -> Result<usize, Problems> {
        let known: Vec<_> = self
            .staging()
            .scenario
            .measures
            .iter()
            .map(|it| &*it.name)
            .collect();
        known.iter().position(|&it| it == name).ok_or_else(|| {
            let unknown = gasworks::Flaw::unknown_word("measure", name, &known);
            [Diagnostic::about(&self.label.file, unknown)].into()
        })
    }

    /// How the attributes that are `shown` end. With none, and no measures, how all of them do.
    fn further_measures(&self, shown: &[String]) -> Result<Vec<Measure>, Problems> {
        let (Staging { suite, scenario }, mut wanted) = (self.staging(), Vec::new());
        for path in shown {
            let mistake = |why| {
                [Diagnostic::about(
                    &suite.file.name,
                    format!("--show {path}: {why}"),
                )]
            };
            wanted.push(scenario.attribute(&suite.content, path).map_err(mistake)?);
        }
        let is_implicit = wanted.is_empty() && scenario.measures.is_empty();
        if is_implicit {
            let stage = Stage::new(self.staging(), 0).map_err(|it| self.problem(it))?;
            for (role, id) in stage.cast.assigned() {
                let attributes = stage
                    .world()
                    .actor(id)
                    .into_iter()
                    .flat_map(|it| it.attributes());
                let lasting = attributes.filter(|&(it, _)| !suite.content.is_meta(it));
                wanted.extend(lasting.map(|(attribute, _)| (role, attribute)));
            }
        }
        let measure = |(role, attribute): (crate::scenario::Role, _)| Measure {
            name: format!(
                "{}.{}",
                scenario.actors[role.0].name,
                suite.content.name(attribute)
            ),
            quantity: Quantity::Final(role, attribute),
            is_implicit,
        };
        Ok(wanted.into_iter().map(measure).collect())
    }
}
