//! PipelineSync or QuickSync.
