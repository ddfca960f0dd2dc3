//! Finding the cells of a level that an agent can stand on.

use gasworks::Vector;
use gasworks::level::{Agent, Triangle};
use glam::{DVec3, IVec2, Vec3, Vec3A};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, Heightfield, HeightfieldBuilder};

use crate::precise::{narrow, normal_of, widen};

/// The widths of a cell as parts of the agent's radius, each with the most columns that it is used for.
/// The first that fits is taken.
const RESOLUTIONS: [(f64, f64); 7] = [
    (0.25, 1.5e6),
    (1.0 / 3.0, 2e6),
    (0.5, 4e6),
    (1.0, 4e6),
    (2.0, 4e6),
    (4.0, 4e6),
    (8.0, 4e6),
];

/// The most cells that all triangles may cover together, which bounds a bake's time and memory.
const MAX_COVERED: f64 = 24e6;

/// rerecast counts cells in 16 bits, and a column's surfaces and a floor's headroom in 8.
const MAX_CELLS_ACROSS: f64 = 60_000.0;
const MAX_SURFACES: usize = 250;
const MAX_HEADROOM: f64 = 240.0;

/// As the mover's, so that a ramp at just the limit is walkable.
const SLOPE_TOLERANCE: f64 = 1e-3;

/// On a steeper slope, neighbouring cells differ so much that walls would pass for slopes.
const STEEPEST_DEGREES: f64 = 65.0;

/// The steps to a cell's neighbours, in rerecast's order.
pub(super) const DIRECTIONS: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// Why a level has no navigation mesh for an agent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// One of its numbers is out of range.
    #[error(
        "a navigation mesh needs an agent whose radius and height are above 0, and whose step and slope are not negative"
    )]
    BadAgent,
    /// It would need too many cells, even of the coarsest size.
    #[error(
        "the level is too large to bake a navigation mesh for so small an agent; mark its distant parts as `decoration`, or split it"
    )]
    TooLarge,
    /// Too many surfaces lie above one another.
    #[error(
        "the level has more than 60 floors or {MAX_SURFACES} surfaces above one another; mark some as `decoration`"
    )]
    TooManyStoreys,
    /// The agent fits nowhere.
    #[error(
        "the level has no ground that is wide and flat enough for the agent; check its scale, and that Y is up"
    )]
    NoGround,
}

/// How a level is cut up for an agent. A point *in cells* is measured in their width, upward too.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    origin: DVec3,
    pub cell: f32,
    /// The height of a voxel, in cells.
    pub layer: f32,
    /// The most that the floor may rise from one cell to the next, in cells.
    pub climb: f32,
    /// The agent's, in cells.
    pub radius: f32,
    pub height: f32,
}

impl Grid {
    pub fn to_cells(self, point: Vector) -> Vec3 {
        ((widen(point) - self.origin) / f64::from(self.cell)).as_vec3()
    }

    pub fn to_world(self, point: Vec3) -> Vector {
        narrow(self.origin + point.as_dvec3() * f64::from(self.cell))
    }
}

pub(super) struct Voxels {
    pub grid: Grid,
    field: CompactHeightfield,
}

/// One floor of one column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell {
    pub at: IVec2,
    pub index: usize,
}

impl Voxels {
    pub fn new(triangles: &[Triangle], agent: Agent) -> Result<Self, BakeError> {
        let Agent {
            radius,
            height,
            step,
            slope,
        } = agent;
        if !((radius + height + step + slope).is_finite()
            && radius.min(height) > 0.0
            && step.min(slope) >= 0.0)
        {
            return Err(BakeError::BadAgent);
        }
        let faces: Vec<_> = triangles
            .iter()
            .filter_map(|it| Some((it, normal_of(it)?)))
            .collect();
        let corners = faces.iter().flat_map(|(triangle, _)| triangle.map(widen));
        let bounds = corners
            .clone()
            .reduce(DVec3::min)
            .zip(corners.reduce(DVec3::max));
        let (min, max) = bounds.ok_or(BakeError::NoGround)?;
        let cell = choose_cell(&faces, max - min, radius.into())?;

        let [radius, height, step] = [radius, height, step].map(|it| f64::from(it) / cell);
        let (size, slope) = ((max - min) / cell, f64::from(slope));
        let rise = libm::tan(slope.min(STEEPEST_DEGREES).to_radians());
        let layer = choose_layer(size.y, height, step, rise);
        let slope_layers = (rise / layer).ceil() as u16;
        let climb = ((step / layer + 1e-3) as u16).max(slope_layers);
        // Walls and floors at round numbers should not lie just between two voxels.
        let margin = DVec3::new(1.37, 1.37 * layer, 1.37);
        let grid = Grid {
            origin: min - margin * cell,
            cell: cell as f32,
            layer: layer as f32,
            climb: (f64::from(climb) * layer) as f32,
            radius: radius as f32,
            height: height as f32,
        };

        let aabb = Aabb3d {
            min: Vec3::ZERO,
            max: (size + 2.0 * margin).ceil().as_vec3(),
        };
        let builder = HeightfieldBuilder {
            aabb,
            cell_size: 1.0,
            cell_height: grid.layer,
        };
        let mut field = builder.build().map_err(|_| BakeError::TooLarge)?;
        let floor_normal = libm::cos(slope.to_radians()) - SLOPE_TOLERANCE;
        rasterize(&mut field, &faces, grid, floor_normal, climb)?;
        let headroom = (height / layer).ceil() as u16 + 1;
        // This compares the neighbours on both sides, so it sees twice the rise of a slope.
        field.filter_ledge_spans(headroom, climb.max(2 * slope_layers));
        field.filter_walkable_low_height_spans(headroom);
        let mut field = field
            .into_compact(headroom, climb)
            .map_err(|_| BakeError::TooManyStoreys)?;
        field.erode_walkable_area((radius - 1e-3).ceil() as u16);
        Ok(Self { grid, field })
    }

    pub fn size(&self) -> IVec2 {
        IVec2::new(self.field.width.into(), self.field.height.into())
    }

    pub fn cell_count(&self) -> usize {
        self.field.spans.len()
    }

    /// The floors of a column from the bottom up, with those that are too near a wall or a ledge.
    pub fn column(&self, at: IVec2) -> impl DoubleEndedIterator<Item = Cell> + use<> {
        let is_inside = at.min_element() >= 0 && at.cmplt(self.size()).all();
        let floors = if is_inside {
            self.field.cell_at(at.x as u16, at.y as u16).index_range()
        } else {
            0..0
        };
        floors.map(move |index| Cell { at, index })
    }

    /// Whether the agent's centre may be over it.
    pub fn is_walkable(&self, cell: Cell) -> bool {
        self.field.areas[cell.index].0 != AreaType::NOT_WALKABLE.0
    }

    /// The floor that is one step away in one of the [`DIRECTIONS`].
    pub fn neighbour(&self, cell: Cell, direction: usize) -> Option<Cell> {
        let storey = self.field.spans[cell.index].con(direction as u8)?;
        self.column(cell.at + DIRECTIONS[direction])
            .nth(storey.into())
    }

    /// The middle of its floor, in cells.
    pub fn centre(&self, cell: Cell) -> Vec3 {
        let height = (f32::from(self.field.spans[cell.index].y) - 0.5) * self.grid.layer;
        Vec3::new(cell.at.x as f32 + 0.5, height, cell.at.y as f32 + 0.5)
    }
}

fn choose_cell(faces: &[(&Triangle, DVec3)], size: DVec3, radius: f64) -> Result<f64, BakeError> {
    let (mut area, mut outline) = (0.0, 0.0);
    for (triangle, _) in faces {
        let [a, b, c] = triangle.map(widen);
        let extent = a.max(b).max(c) - a.min(b).min(c);
        area += (b - a).cross(c - a).y.abs() / 2.0;
        outline += extent.x + extent.z;
    }
    let fits = |&(cell, max_columns): &(f64, f64)| {
        (size.x / cell + 3.0) * (size.z / cell + 3.0) <= max_columns
            && size.x.max(size.z) / cell <= MAX_CELLS_ACROSS
            && area / (cell * cell) + outline / cell <= MAX_COVERED
    };
    let mut choices = RESOLUTIONS
        .into_iter()
        .map(|(part, max_columns)| (part * radius, max_columns));
    Ok(choices.find(fits).ok_or(BakeError::TooLarge)?.0)
}

/// The least height of a voxel that rerecast's counters allow. A step is a whole number of them.
fn choose_layer(level_height: f64, agent_height: f64, step: f64, rise: f64) -> f64 {
    let least =
        ((agent_height + step.max(rise)) / MAX_HEADROOM).max(level_height / MAX_CELLS_ACROSS);
    if step >= least {
        step / (step / least).floor()
    } else {
        least
    }
}

/// Floors go first, then risers that can be stepped over, then walls. rerecast would take a wall's top
/// for a floor if a floor were added after it.
fn rasterize(
    field: &mut Heightfield,
    faces: &[(&Triangle, DVec3)],
    grid: Grid,
    floor_normal: f64,
    climb: u16,
) -> Result<(), BakeError> {
    let (mut risers, mut walls) = (Vec::new(), Vec::new());
    for (triangle, normal) in faces {
        let corners @ [a, b, c] = triangle.map(|it| Vec3A::from(grid.to_cells(it)));
        // Either side may be up, as in collision.
        if normal.y.abs() >= floor_normal {
            add(field, corners, AreaType::DEFAULT_WALKABLE, 1)?;
        } else if (a.max(b).max(c) - a.min(b).min(c)).y <= grid.climb + grid.layer {
            risers.push(corners);
        } else {
            walls.push(corners);
        }
    }
    risers
        .into_iter()
        .try_for_each(|it| add(field, it, AreaType::NOT_WALKABLE, climb))?;
    field.filter_low_hanging_walkable_obstacles(climb);
    walls
        .into_iter()
        .try_for_each(|it| add(field, it, AreaType::NOT_WALKABLE, 2))?;
    (0..field.height).try_for_each(|z| (0..field.width).try_for_each(|x| check_column(field, x, z)))
}

/// A floor stays walkable under something that is no more than `tolerance` voxels higher.
fn add(
    field: &mut Heightfield,
    corners: [Vec3A; 3],
    area: AreaType,
    tolerance: u16,
) -> Result<(), BakeError> {
    field
        .rasterize_triangle(corners, area, tolerance)
        .map_err(|_| BakeError::TooLarge)?;
    // Each surface of a column makes the next slower to add, so this cannot wait for the end.
    let middle = (corners[0] + corners[1] + corners[2]) / 3.0;
    check_column(field, middle.x as u16, middle.z as u16)
}

fn check_column(field: &Heightfield, x: u16, z: u16) -> Result<(), BakeError> {
    let mut surfaces = std::iter::successors(field.span_at(x, z), |it| Some(field.span(it.next?)));
    surfaces
        .nth(MAX_SURFACES)
        .map_or(Ok(()), |_| Err(BakeError::TooManyStoreys))
}
