//! Finding what is near a point without looking at everything.

use crate::Vector;

/// The most cells along one axis.
const MAX_CELLS: f32 = 64.0;

/// Points sorted into cells. It is quick enough to build on every tick.
///
/// The cells fit what is in them, so the unit of length does not matter.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    corner: Vector,
    cells_per_unit: f32,
    /// How many cells there are along each axis.
    size: [u32; 3],
    /// Where each cell's entries start, and where the last one's end.
    starts: Vec<u32>,
    entries: Vec<(Vector, T)>,
}

impl<T: Copy> Grid<T> {
    /// Sorts `entries` by place. Those whose position is not finite are left out.
    pub fn new(mut entries: Vec<(Vector, T)>) -> Self {
        entries.retain(|(position, _)| position.is_finite());
        let positions = || entries.iter().map(|&(position, _)| position);
        let corner = positions().reduce(Vector::min).unwrap_or_default();
        let extent = positions().reduce(Vector::max).unwrap_or_default() - corner;
        let longest = extent.x.max(extent.y).max(extent.z).max(f32::EPSILON);
        let cells_across = (entries.len() as f32 / 2.0).sqrt().min(MAX_CELLS);
        let cells_per_unit = cells_across / longest;
        let mut grid = Self {
            corner,
            cells_per_unit,
            size: <[f32; 3]>::from(extent * cells_per_unit).map(|cells| cells as u32 + 1),
            starts: Vec::new(),
            entries: entries.clone(),
        };
        grid.sort_into_cells(&entries);
        grid
    }

    /// A counting sort.
    fn sort_into_cells(&mut self, entries: &[(Vector, T)]) {
        let cell_of = |&(position, _): &(Vector, T)| self.index(self.cell(position));
        let cells: Vec<usize> = entries.iter().map(cell_of).collect();
        self.starts = vec![0; self.size.iter().product::<u32>() as usize + 1];
        for &cell in &cells {
            self.starts[cell] += 1;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        for (&cell, &entry) in cells.iter().zip(entries) {
            self.starts[cell] -= 1;
            self.entries[self.starts[cell] as usize] = entry;
        }
    }

    /// Visits everything within `reach` of the box between two points, and some things near it.
    pub fn for_each_near(&self, ends: [Vector; 2], reach: f32, mut visit: impl FnMut(Vector, T)) {
        let margin = Vector::new(reach, reach, reach);
        let [low_x, low_y, low_z] = self.cell(ends[0].min(ends[1]) - margin);
        let [high_x, high_y, high_z] = self.cell(ends[0].max(ends[1]) + margin);
        for z in low_z..=high_z {
            for y in low_y..=high_y {
                // The cells of one row lie side by side.
                let start = self.starts[self.index([low_x, y, z])] as usize;
                let end = self.starts[self.index([high_x, y, z]) + 1] as usize;
                for &(position, entry) in self.entries.get(start..end).unwrap_or_default() {
                    visit(position, entry);
                }
            }
        }
    }

    /// The nearest entry that is `wanted`, with its distance.
    pub fn nearest(&self, point: Vector, wanted: impl Fn(T) -> bool) -> Option<(f32, T)> {
        let everything = (self.cell(self.corner), self.size.map(|cells| cells - 1));
        let mut reach = 1.0 / self.cells_per_unit;
        loop {
            let mut best: Option<(f32, T)> = None;
            self.for_each_near([point; 2], reach, |position, entry| {
                let distance = position.distance(point);
                if best.is_none_or(|(least, _)| distance < least) && wanted(entry) {
                    best = Some((distance, entry));
                }
            });
            let margin = Vector::new(reach, reach, reach);
            let has_seen_all = (self.cell(point - margin), self.cell(point + margin)) == everything;
            if has_seen_all
                || !reach.is_finite()
                || best.is_some_and(|(distance, _)| distance <= reach)
            {
                return best;
            }
            reach = best.map_or(2.0 * reach, |(distance, _)| distance);
        }
    }

    fn cell(&self, position: Vector) -> [u32; 3] {
        let cell = <[f32; 3]>::from((position - self.corner) * self.cells_per_unit);
        std::array::from_fn(|axis| (cell[axis] as u32).min(self.size[axis] - 1))
    }

    fn index(&self, [x, y, z]: [u32; 3]) -> usize {
        ((z * self.size[1] + y) * self.size[0] + x) as usize
    }
}

impl<T: Copy> Default for Grid<T> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_finds_all_that_a_full_search_finds_and_far_less_than_everything() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point =
            |height| Vector::new(random.f32(), random.f32() * height, random.f32()) * 90.0;
        for height in [0.0, 1.0] {
            let entries: Vec<_> = (0..1000).map(|index| (point(height), index)).collect();
            let grid = Grid::new(entries.clone());
            for _ in 0..50 {
                let (centre, mut found) = (point(height), Vec::new());
                grid.for_each_near([centre; 2], 10.0, |_, index| found.push(index));
                let mut inside = entries.iter().filter(|(at, _)| at.distance(centre) < 10.0);
                assert!(inside.all(|(_, index)| found.contains(index)));
                assert!(found.len() < 150);
            }
        }
    }

    #[test]
    fn extreme_positions_do_no_harm() {
        let entries = [f32::MAX, f32::MIN, f32::NAN, 0.0].map(|at| (Vector::new(at, at, at), ()));
        let (grid, mut found) = (Grid::new(entries.to_vec()), 0);
        grid.for_each_near([Vector::ZERO; 2], f32::INFINITY, |_, ()| found += 1);
        assert_eq!(found, 3);
    }
}
