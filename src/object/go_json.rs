//! JSON bytes as Go's encoding/json writes them.
