//! What a function expects of its caller or loader.
