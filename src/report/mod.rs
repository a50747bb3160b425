//! Statistics, comparisons and explanations.
