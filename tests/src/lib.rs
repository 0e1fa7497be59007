//! Rigs for the tests that need something we did not write.
