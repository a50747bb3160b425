//! Facts about a function in any of its forms.
