//! An nginx of our own, on a free loopback port.

use std::collections::HashSet;
use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use crate::Result;

pub struct Nginx {
    process: Child,
    address: SocketAddr,
    log: PathBuf,
}

impl Nginx {
    /// Its own files go into `scratch`.
    pub fn serve(folder: &Path, scratch: &Path) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let temporary = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let settings = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                {temporary}
                types {{ text/html html; text/css css; image/svg+xml svg; }}
                log_format pages '$status $uri';
                access_log access.log pages;
                log_not_found off;
                server {{ listen {address}; root site; }}
            }}"
        );
        std::os::unix::fs::symlink(folder, scratch.join("site"))?;
        fs::write(scratch.join("nginx.conf"), settings)?;
        let process = Command::new("nginx")
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(scratch)
            .spawn()
            .map_err(|error| format!("cannot run nginx: {error}"))?;
        let mut server = Self {
            process,
            address,
            log: scratch.join("access.log"),
        };
        for _ in 0..200 {
            std::thread::sleep(Duration::from_millis(50));
            if server.process.try_wait()?.is_some() {
                break;
            }
            if TcpStream::connect(address).is_ok() {
                return Ok(server);
            }
        }
        Err("nginx did not start".into())
    }

    pub fn home(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// How many distinct pages it has served since the last call.
    pub fn take_pages_served(&self) -> Result<usize> {
        let log = fs::read_to_string(&self.log)?;
        fs::write(&self.log, "")?;
        let is_page = |line: &&str| line.starts_with("200 ") && line.ends_with(".html");
        Ok(log.lines().filter(is_page).collect::<HashSet<_>>().len())
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
