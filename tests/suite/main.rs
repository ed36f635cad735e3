//! Command-line, library and property tests, in one binary so that they link once.
