//! The paths of the diagnostics that planning reports.

use bevy::diagnostic::DiagnosticPath;

pub const REQUESTS_WAITING: DiagnosticPath = DiagnosticPath::const_new("tilepath/requests_waiting");
pub const SEARCHES_FINISHED: DiagnosticPath =
    DiagnosticPath::const_new("tilepath/searches_finished");
pub const WORK_DONE: DiagnosticPath = DiagnosticPath::const_new("tilepath/work_done");
pub const PATHS_CHECKED: DiagnosticPath = DiagnosticPath::const_new("tilepath/paths_checked");
