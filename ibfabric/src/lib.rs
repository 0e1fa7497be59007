//! Discover and diagnose InfiniBand fabrics.
