//! The sheets of an `.xlsx` workbook, each as the text of a CSV file.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Dimensions, Reader, Xlsx};
use zip::ZipArchive;

use crate::content::source::{MAX_FILE_BYTES, Source};
use crate::{Flaw, Problem};

const MAX_UNPACKED_MEGABYTES: u64 = 128;

/// What spreadsheets call a new sheet, before its number.
const DEFAULT_NAMES: [&str; 12] = [
    "Sheet",
    "Tabelle",
    "Tabellenblatt",
    "Feuil",
    "Feuille",
    "Hoja",
    "Foglio",
    "Planilha",
    "Blad",
    "Arkusz",
    "Лист",
    "シート",
];

type Failure = Box<dyn std::error::Error>;

/// The sheet `Weapons` of `Game.xlsx` is named `Game.xlsx/Weapons.csv`.
pub(crate) fn sheets(name: &str, bytes: &[u8]) -> Result<Vec<Source>, Problem> {
    let unreadable = |why| Problem::about(name, Flaw::Unreadable(why));
    let mut sheets =
        read(bytes).map_err(|why| unreadable(format!("cannot read the workbook: {why}")))?;
    sheets.retain(|(_, text)| !text.is_empty());
    if let [(only, _)] = &mut sheets[..]
        && DEFAULT_NAMES.contains(
            &only
                .trim_end_matches(|it: char| it.is_ascii_digit())
                .trim_end(),
        )
    {
        *only = Source::stem_of(name).into();
    }
    let source = |(sheet, text): (String, String)| {
        let sheet = sheet.trim().replace(['/', '\\'], "_");
        Source::decode(format!("{name}/{sheet}.csv"), text.as_bytes())
    };
    sheets.into_iter().map(source).collect()
}

fn read(bytes: &[u8]) -> Result<Vec<(String, String)>, Failure> {
    if !bytes.starts_with(b"PK") {
        return Err(
            "it is not `.xlsx`, or has a password; save it again as `.xlsx` without one".into(),
        );
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    check_unpacked_size(&mut archive)?;
    let is_uncalculated = is_uncalculated(&mut archive)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let is_table = |sheet: &&calamine::Sheet| sheet.typ == calamine::SheetType::WorkSheet;
    let names = workbook.sheets_metadata().iter().filter(is_table);
    let names: Vec<_> = names.map(|sheet| sheet.name.clone()).collect();
    let (mut sheets, mut room) = (Vec::new(), MAX_FILE_BYTES);
    for name in names {
        let mut cells = Cells {
            texts: BTreeMap::new(),
            room,
        };
        cells.read(&mut workbook, &name, is_uncalculated)?;
        let text = cells.into_csv()?;
        room = room.saturating_sub(text.len());
        sheets.push((name, text));
    }
    Ok(sheets)
}

/// The sizes that an archive states may be false, so this unpacks it and counts.
fn check_unpacked_size(archive: &mut ZipArchive<Cursor<&[u8]>>) -> Result<(), Failure> {
    let mut left = MAX_UNPACKED_MEGABYTES << 20;
    for index in 0..archive.len() {
        left -= io::copy(&mut archive.by_index(index)?.take(left), &mut io::sink())?;
        if left == 0 {
            return Err(format!(
                "it may have {MAX_UNPACKED_MEGABYTES} MB at most, unpacked; split it"
            )
            .into());
        }
    }
    Ok(())
}

/// A script that writes a workbook stores 0 for each formula, and asks whoever opens it to work them out.
fn is_uncalculated(archive: &mut ZipArchive<Cursor<&[u8]>>) -> Result<bool, Failure> {
    let Ok(settings) = archive.by_name("xl/workbook.xml") else {
        return Ok(false);
    };
    Ok(io::read_to_string(settings)?.contains("fullCalcOnLoad=\"1\""))
}

/// Those of one sheet that are not blank.
struct Cells {
    /// By row and column.
    texts: BTreeMap<(u32, u32), String>,
    /// The bytes that are left for the workbook's text.
    room: usize,
}

impl Cells {
    fn spend(&mut self, bytes: usize) -> Result<(), Failure> {
        let too_large = || {
            format!(
                "its cells may come to {} MB at most; split it",
                MAX_FILE_BYTES >> 20
            )
        };
        self.room = self.room.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    fn set(&mut self, place: (u32, u32), text: String) -> Result<(), Failure> {
        // Keeping a short one takes more than its text.
        self.spend(text.len().max(8))?;
        self.texts.insert(place, text);
        Ok(())
    }

    fn read(
        &mut self,
        workbook: &mut Xlsx<Cursor<&[u8]>>,
        name: &str,
        is_uncalculated: bool,
    ) -> Result<(), Failure> {
        let merged = workbook.merge_cells_by_sheet_name(name)?;
        let mut reader = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = reader.next_cell_with_formula()? {
            let result = text_of(&cell.value);
            let is_missing = result
                .as_ref()
                .is_none_or(|it| is_uncalculated && it == "0");
            let formula = cell
                .formula
                .filter(|_| is_missing)
                .map(|it| format!("={it}"));
            if let Some(text) = formula.or(result) {
                self.set(cell.pos, text)?;
            }
        }
        merged.into_iter().try_for_each(|range| self.fill(range))
    }

    /// A merged cell's value is that of all that it covers, unless it is a title and alone in its row.
    fn fill(&mut self, Dimensions { start, end }: Dimensions) -> Result<(), Failure> {
        let mut in_row = self.texts.range((start.0, 0)..=(start.0, u32::MAX));
        let Some(text) = self
            .texts
            .get(&start)
            .filter(|_| in_row.nth(1).is_some())
            .cloned()
        else {
            return Ok(());
        };
        for row in (start.0..=end.0).filter(|_| start.1 <= end.1) {
            (start.1..=end.1).try_for_each(|column| self.set((row, column), text.clone()))?;
        }
        Ok(())
    }

    fn into_csv(mut self) -> Result<String, Failure> {
        let (mut text, mut line, mut commas) = (String::new(), 0, 0);
        for ((row, column), cell) in std::mem::take(&mut self.texts) {
            if row > line {
                commas = 0;
            }
            let gaps = [(row - line) as usize, (column - commas) as usize];
            self.spend(gaps[0] + gaps[1])?;
            text += &"\n".repeat(gaps[0]);
            text += &",".repeat(gaps[1]);
            (line, commas) = (row, column);
            match cell.contains([',', '"', '\n', '\r']) {
                true => text += &format!("\"{}\"", cell.replace('"', "\"\"")),
                false => text += &cell,
            }
        }
        Ok(text)
    }
}

fn text_of(value: &DataRef) -> Option<String> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(number) => number.to_string(),
        // A spreadsheet shows and exports 15 digits, so that 0.1 + 0.2 is 0.3.
        DataRef::Float(number) => format!("{number:.14e}")
            .parse()
            .unwrap_or(*number)
            .to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(moment) if !(0.0..3e6).contains(&moment.as_f64()) => "#NUM!".into(),
        DataRef::DateTime(moment) => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        DataRef::Error(error) => error.to_string(),
    })
}
