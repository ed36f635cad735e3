//! The three forms of file, read into rows that all look alike.

use rustc_hash::FxHashMap;

use super::catalog::{Attribute, Value};
use super::records::{self, Record, is_one_name, on_line};
use crate::{Diagnostic, Position, Result, Source};

const MOST_TITLE_ROWS: usize = 20;

/// How a file is laid out.
#[derive(Clone)]
pub(crate) enum Form {
    /// `index,function,value`, for the attribute of this name.
    OneAttribute(String),
    /// A header with a `Function` column, and a column for each attribute.
    Columns,
    /// `function,attribute` or `function,attribute=value`.
    Pairs,
}

pub(super) struct Row {
    pub offset: u32,
    pub function: String,
    /// A position or a name; empty for the function itself.
    pub argument: String,
    /// Each is a place in [`Sheet::attributes`], and what the row asks of that.
    pub values: Vec<(usize, Value)>,
    /// It may be a header, and so need not match a function.
    pub may_be_header: bool,
}

pub(super) struct Sheet {
    source: Source,
    pub attributes: Vec<Attribute>,
    places: FxHashMap<String, usize>,
    pub rows: Vec<Row>,
    /// Rows with one cell that were taken for a title. One that names a function lacks its attribute instead.
    pub titles: Vec<(u32, String)>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Function,
    Argument,
    Index,
    Unnamed,
    Attribute(usize),
}

fn is_function_heading(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("function")
}

fn is_header(record: &Record) -> bool {
    record.width() > 1 && record.cells().any(is_function_heading)
}

fn is_index_heading(cell: &str) -> bool {
    ["index", "id", "#", ""].iter().any(|known| cell.eq_ignore_ascii_case(known))
}

/// Whether a row is a header whose columns are not `index,function,value`.
fn is_reordering_header(record: &Record) -> bool {
    let is_usual = is_function_heading(record.cell(1))
        && record.width() > 2
        && !is_index_heading(record.cell(2))
        && !record.cells().enumerate().any(|(at, cell)| at != 2 && cell.eq_ignore_ascii_case("value"));
    is_header(record) && !is_usual && !record.cells().any(is_number)
}

fn is_number(cell: &str) -> bool {
    cell.starts_with(|letter: char| letter.is_ascii_digit()) && cell.parse::<f64>().is_ok()
}

impl Sheet {
    pub(super) fn read(source: Source, form: &Form) -> Result<Self> {
        let records = records::read(&source, |record| match form {
            Form::OneAttribute(_) => usize::from(
                is_header(record)
                    || record.width() > 2 && record.cells().take(2).skip_while(|cell| cell.is_empty()).all(is_one_name),
            ),
            Form::Columns => usize::from(is_header(record)),
            Form::Pairs => usize::from(record.width() > 1 && is_one_name(record.cell(0))),
        })?;
        let (attributes, places, rows, titles, warnings) = Default::default();
        let mut sheet = Self { source, attributes, places, rows, titles, warnings };
        match form {
            Form::OneAttribute(name) => sheet.read_one_attribute(&records, name.trim()),
            Form::Columns => sheet.read_columns(&records),
            Form::Pairs => sheet.read_pairs(&records),
        }?;
        Ok(sheet)
    }

    /// Places a message on the line of a row.
    pub(super) fn at(&self, offset: u32, diagnostic: Diagnostic) -> Diagnostic {
        on_line(&self.source, offset, diagnostic)
    }

    pub(super) fn whole_file(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at_position(Position::new(self.source.name(), 0, 0))
    }

    pub(super) fn error(&self, offset: u32, message: impl Into<String>) -> Diagnostic {
        self.at(offset, Diagnostic::error(message))
    }

    pub(super) fn missing_attribute(&self, offset: u32, function: &str) -> Diagnostic {
        self.error(offset, format!("expected an attribute name after '{function}'"))
    }

    fn attribute(&mut self, name: &str, offset: u32) -> usize {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        let attribute = Attribute::named(name);
        // `NoInline` and `noinline` share a place.
        let place = *self.places.entry(attribute.name.clone()).or_insert(self.attributes.len());
        self.places.insert(name.to_owned(), place);
        if place == self.attributes.len() {
            if let Some(meant) = attribute.likely_meant() {
                let message =
                    format!("'{name}' becomes a string attribute, which LLVM ignores; did you mean '{meant}'?");
                self.warnings.push(self.at(offset, Diagnostic::warning(message)));
            }
            self.attributes.push(attribute);
        }
        place
    }

    fn add_row(
        &mut self,
        offset: u32,
        function: &str,
        argument: &str,
        values: Vec<(usize, Value)>,
    ) -> Result<(), Diagnostic> {
        if function.is_empty() && !values.is_empty() {
            return Err(self.error(offset, "the row names no function"));
        }
        let row = || Row { offset, function: function.into(), argument: argument.into(), values, may_be_header: false };
        self.rows.extend((!function.is_empty()).then(row));
        Ok(())
    }

    fn value(&self, offset: u32, attribute: usize, cell: &str) -> Result<(usize, Value), Diagnostic> {
        self.attributes[attribute]
            .read(cell)
            .map(|value| (attribute, value))
            .map_err(|problem| self.error(offset, problem))
    }

    fn read_one_attribute(&mut self, records: &[Record], name: &str) -> Result<(), Diagnostic> {
        if name.is_empty() {
            let message = "the attribute for this file has no name; give one with --func-annotate-attribute-name";
            return Err(self.error(records.first().map_or(0, |first| first.offset), message));
        }
        let attribute = self.attribute(name, 0);
        if let Some(start) = records.iter().take(MOST_TITLE_ROWS).position(is_reordering_header) {
            return self.read_by_heading(&records[start], &records[start + 1..], attribute);
        }
        let is_full = |record: &Record| !record.cell(1).is_empty() && !record.cell(2).is_empty();
        let is_numbered = |record: &Record| is_number(record.cell(0)) && !record.cell(1).is_empty();
        let Some(first_full) = records.iter().position(is_full) else {
            let Some(first) = records.first().filter(|_| !records.iter().any(is_numbered)) else { return Ok(()) };
            return Err(self.error(first.offset, "expected three columns: an index, a function and a value"));
        };
        // Whatever comes before the numbered rows may be a title or a header. Without numbers, the first full row may.
        let numbered = records.iter().position(is_numbered).filter(|&at| at < first_full + MOST_TITLE_ROWS);
        let preamble = &records[..numbered.unwrap_or(first_full + 1)];
        let has_more_columns = preamble.iter().rfind(|record| is_full(record)).is_some_and(|header| header.width() > 3);
        for (at, record) in records.iter().enumerate() {
            let (function, may_be_header) = (record.cell(1), at < preamble.len());
            let cell = match record.rest(2) {
                Some(rest) if !has_more_columns => rest,
                None if !has_more_columns && !may_be_header => return Err(self.too_many_cells(record)),
                _ => record.cell(2).to_owned(),
            };
            match self.value(record.offset, attribute, &cell) {
                _ if cell.is_empty() || is_function_heading(function) && !is_numbered(record) => {}
                Ok(value) if may_be_header => {
                    let (function, argument) = (function.to_owned(), String::new());
                    self.rows.push(Row {
                        offset: record.offset,
                        function,
                        argument,
                        values: vec![value],
                        may_be_header,
                    });
                }
                _ if may_be_header => {}
                value => self.add_row(record.offset, function, "", vec![value?])?,
            }
        }
        Ok(())
    }

    /// Reads the one attribute's rows under a header that puts the columns in an order of its own.
    fn read_by_heading(&mut self, header: &Record, records: &[Record], attribute: usize) -> Result<(), Diagnostic> {
        let function = header.cells().position(is_function_heading).unwrap_or_default();
        let name = &self.attributes[attribute].name;
        let others: Vec<_> =
            (0..header.width()).filter(|&at| at != function && !is_index_heading(header.cell(at))).collect();
        let is_named = |at: &&usize| [name, "value"].iter().any(|it| header.cell(**at).eq_ignore_ascii_case(it));
        let value = match (&others[..], others.iter().find(is_named)) {
            (_, Some(&at)) | (&[at], _) => at,
            _ => {
                let message = format!("it is not clear which column has the values; head it 'Value' or '{name}'");
                return Err(self.error(header.offset, message));
            }
        };
        for record in records.iter().filter(|record| !record.cells().eq(header.cells())) {
            let cell = match record.rest(value) {
                _ if record.width() <= header.width() => record.cell(value).to_owned(),
                Some(rest) if value + 1 == header.width() => rest,
                _ => return Err(self.too_many_cells(record)),
            };
            if !cell.is_empty() {
                let value = self.value(record.offset, attribute, &cell)?;
                self.add_row(record.offset, record.cell(function), "", vec![value])?;
            }
        }
        Ok(())
    }

    fn read_columns(&mut self, records: &[Record]) -> Result<(), Diagnostic> {
        let Some(start) = records.iter().position(is_header) else {
            let message = "expected a header with a 'Function' column and a column for each attribute";
            let hint = Diagnostic::note("a file of 'function,attribute' rows is read with --forceattrs-csv-path");
            return Err(self.error(records.first().map_or(0, |first| first.offset), message).with_note(hint));
        };
        let (header, columns) = (&records[start], self.columns(&records[start])?);
        let repeats_header = |record: &&Record| record.cells().eq(header.cells());
        for record in records[start + 1..].iter().filter(|record| !repeats_header(record)) {
            let (mut function, mut argument, mut values) = ("", "", Vec::new());
            for (at, cell) in record.cells().enumerate().filter(|(_, cell)| !cell.is_empty()) {
                match columns.get(at) {
                    Some(Column::Function) => function = cell,
                    Some(Column::Argument) => argument = cell,
                    Some(Column::Index) => {}
                    Some(&Column::Attribute(attribute)) => values.push(self.value(record.offset, attribute, cell)?),
                    // Data-frame libraries number the rows in a first column with no heading.
                    Some(Column::Unnamed) if at == 0 && is_number(cell) => {}
                    _ => return Err(self.unnamed_column(header, record, at)),
                }
            }
            self.add_row(record.offset, function, argument, values)?;
        }
        Ok(())
    }

    fn columns(&mut self, header: &Record) -> Result<Vec<Column>, Diagnostic> {
        let mut columns = Vec::new();
        for heading in header.cells() {
            let column = match heading.to_ascii_lowercase().as_str() {
                "function" => Column::Function,
                "argument" => Column::Argument,
                "index" => Column::Index,
                "" => Column::Unnamed,
                _ => Column::Attribute(self.attribute(heading, header.offset)),
            };
            if matches!(column, Column::Function | Column::Argument) && columns.contains(&column) {
                return Err(self.error(header.offset, format!("the header has two '{heading}' columns")));
            }
            columns.push(column);
        }
        Ok(columns)
    }

    fn unnamed_column(&self, header: &Record, record: &Record, at: usize) -> Diagnostic {
        let message = format!("'{}' is in column {}, which has no attribute name", record.cell(at), at + 1);
        let hint = "name the column in this header, or put quotes around a cell that holds the separator";
        self.error(record.offset, message).with_note(self.at(header.offset, Diagnostic::note(hint)))
    }

    fn too_many_cells(&self, record: &Record) -> Diagnostic {
        self.error(record.offset, "the row has too many cells; it sets one attribute, whose value may go in quotes")
    }

    fn read_pairs(&mut self, records: &[Record]) -> Result<(), Diagnostic> {
        let is_attribute_heading = |cell: &str| cell.to_ascii_lowercase().starts_with("attribute");
        let is_heading = |record: &Record| is_header(record) && record.cells().any(is_attribute_heading);
        let is_reordered =
            |record: &Record| is_heading(record) && (record.width() > 2 || !is_function_heading(record.cell(0)));
        if let Some(start) = records.iter().take(MOST_TITLE_ROWS).position(is_reordered) {
            let header = &records[start];
            let function = header.cells().position(is_function_heading).unwrap_or_default();
            let attribute = header.cells().position(is_attribute_heading).unwrap_or_default();
            let value = header.cells().position(|cell| cell.eq_ignore_ascii_case("value"));
            for record in records[start + 1..].iter().filter(|record| !is_heading(record)) {
                if record.width() > header.width() {
                    return Err(self.too_many_cells(record));
                }
                let text = match value.map(|at| record.cell(at)).filter(|cell| !cell.is_empty()) {
                    Some(value) => format!("{}={value}", record.cell(attribute)),
                    None => record.cell(attribute).to_owned(),
                };
                self.add_pair(record.offset, record.cell(function), &text)?;
            }
            return Ok(());
        }
        // What comes before the first pair is a title.
        let start =
            records.iter().position(|record| record.width() > 1).filter(|&at| at <= MOST_TITLE_ROWS).unwrap_or(0);
        self.titles.extend(records[..start].iter().map(|record| (record.offset, record.cell(0).to_owned())));
        for record in records[start..].iter().filter(|record| !is_heading(record)) {
            let text = record.rest(1).filter(|_| record.width() < 3 || record.cell(1).contains('='));
            let text = text.ok_or_else(|| self.too_many_cells(record))?;
            self.add_pair(record.offset, record.cell(0), &text)?;
        }
        Ok(())
    }

    /// `text` is `attribute` or `attribute=value`.
    fn add_pair(&mut self, offset: u32, function: &str, text: &str) -> Result<(), Diagnostic> {
        let (name, cell) = text.split_once('=').map_or((text, None), |(name, cell)| (name.trim(), Some(cell.trim())));
        if name.is_empty() {
            return Err(self.missing_attribute(offset, function));
        }
        let attribute = self.attribute(name, offset);
        let cell = cell.unwrap_or(self.attributes[attribute].implied_cell());
        let value = self.value(offset, attribute, cell)?;
        self.add_row(offset, function, "", vec![value])
    }
}
