//! Starts the browser so that it cannot reach the network, and cannot outlive us.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use tempfile::TempDir;

/// Chromium talks over descriptors 3 and 4, and quits when they close, as they do even if we are
/// killed. The shell then removes the profile, and ends whatever is left of the process group.
const SUPERVISOR: &str = r#"
exec 3<&0 4>&1 </dev/null >/dev/null
profile=$1
shift
"$@"
rm -rf -- "$profile"
kill -9 0
"#;

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    // Whatever escapes interception, such as a WebSocket, meets a proxy whose name never resolves.
    "--proxy-server=http://none.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-features=HttpsUpgrades,MediaRouter,OptimizationHints,Translate",
    "--disable-gpu",
    "--disable-sync",
    "--js-flags=--max-old-space-size=1024",
    "--log-level=2",
    "--mute-audio",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
    "--use-mock-keychain",
];

pub(super) struct Process {
    supervisor: Child,
    log: File,
    _profile: TempDir,
}

impl Process {
    /// Gives the process, the pipe to it and the pipe from it.
    pub fn start(program: &Path) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let profile = TempDir::with_prefix("evoforage-browser-")?;
        let log = tempfile::tempfile()?;
        let mut profile_flag = std::ffi::OsString::from("--user-data-dir=");
        profile_flag.push(profile.path());
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SUPERVISOR, "sh"]).arg(profile.path());
        command.arg(program).args(FLAGS).arg(profile_flag);
        // Crash reports and lock files then go away with the profile.
        for variable in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "TMPDIR"] {
            command.env(variable, profile.path());
        }
        #[cfg(unix)]
        {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            // Chromium refuses to start its sandbox as root.
            if rustix::process::geteuid().is_root() {
                command.arg("--no-sandbox");
            }
        }
        let mut supervisor = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?)
            .spawn()?;
        let pipes = supervisor.stdin.take().zip(supervisor.stdout.take());
        let process = Self {
            supervisor,
            log,
            _profile: profile,
        };
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((process, input, output))
    }

    /// The first thing that the browser complained of.
    pub fn complaint(&self) -> String {
        let (mut log, mut start) = (&self.log, Vec::new());
        let _ = (log.rewind()).and_then(|()| log.take(300).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        start.lines().next().unwrap_or_default().to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            // The supervisor has not been waited for, so its number is not yet anyone else's.
            let _ = kill_process_group(Pid::from_child(&self.supervisor), Signal::KILL);
        }
        let _ = self.supervisor.wait();
    }
}
