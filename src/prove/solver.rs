//! Runs the solver program, which `scripts/build` leaves beside eggcn.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::Script;
use super::protocol::{Method, Reply, Request};

const PROGRAM: &str = "eggcn-z3";

/// What to tell a user who has no solver.
pub const HOW_TO_GET_A_SOLVER: &str = "there is no solver beside this eggcn, so nothing can be \
    proved; `scripts/build` builds `eggcn-z3`, as does `cargo build --features smt` if z3 is installed";

/// Why a query got no answer at all.
#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("`{PROGRAM}` did not answer: {0}")]
    Process(#[from] io::Error),
    #[error("z3 could not read a query")]
    Unreadable,
}

/// The solver, as one process for each thread that is asking.
#[derive(Debug)]
pub struct Solver {
    program: PathBuf,
    idle: Mutex<Vec<Process>>,
    /// Rules often make the same query in several float modes, or on both generations.
    replies: Mutex<FxHashMap<Request, Reply>>,
}

#[derive(Debug)]
struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Solver {
    /// Looks beside the running program, and above it for the sake of cargo's test binaries.
    pub fn find() -> Option<Self> {
        let running = std::env::current_exe().ok()?;
        let beside = running.parent()?;
        let directory = if beside.ends_with("deps") { beside.parent()? } else { beside };
        let program = directory.join(PROGRAM).with_extension(std::env::consts::EXE_EXTENSION);
        program.is_file().then(|| Self {
            program,
            idle: Mutex::default(),
            replies: Mutex::default(),
        })
    }

    pub(super) fn ask(
        &self,
        script: &Script,
        method: Method,
        steps: u32,
    ) -> Result<Reply, SolverError> {
        let request =
            Request { script: script.text.clone(), assertions: script.assertions, method, steps };
        const POISONED: &str = "no thread panics while it holds the lock";
        if let Some(reply) = self.replies.lock().expect(POISONED).get(&request) {
            return Ok(reply.clone());
        }
        let idle = self.idle.lock().expect(POISONED).pop();
        let mut process = idle.map_or_else(|| self.start(), Ok)?;
        let reply = process.exchange(&request)?;
        self.idle.lock().expect(POISONED).push(process);
        if let Reply::Unreadable = reply {
            return Err(SolverError::Unreadable);
        }
        self.replies.lock().expect(POISONED).insert(request, reply.clone());
        Ok(reply)
    }

    fn start(&self) -> io::Result<Process> {
        let mut child =
            Command::new(&self.program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it was piped"));
        Ok(Process { child, output })
    }
}

impl Process {
    fn exchange(&mut self, request: &Request) -> io::Result<Reply> {
        let mut line = serde_json::to_string(request)? + "\n";
        self.child.stdin.as_mut().expect("it was piped").write_all(line.as_bytes())?;
        line.clear();
        self.output.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Process {
    /// Waiting closes its input, on which it ends.
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}
