//! Reads a `postgres://` URL, and connects to it.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::pin::pin;
use std::time::Duration;

use futures_util::future::select;
use percent_encoding::percent_decode_str;
use tokio::sync::oneshot;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, Mode};
use super::{environment, explain};
use crate::Error;
use crate::store::packed::Fallible;

const DEFAULT_SCHEMA: &str = "evoforage";
const DEFAULT_PORT: u16 = 5432;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a server may be out of reach before the connection counts as broken.
const TCP_TIMEOUT: Duration = Duration::from_secs(60);

/// Where a crawl is. It is shown without user and password.
pub(super) struct Address {
    config: Config,
    mode: Mode,
    tls: rustls::ClientConfig,
    /// Safe within SQL: it has only lower-case letters, digits and underscores.
    pub schema: String,
    pub answer_timeout: Duration,
}

/// Dropping it closes the connection, even if the server owes an answer.
pub(super) struct Connection {
    _hang_up: oneshot::Sender<()>,
}

type Options = BTreeMap<String, String>;

fn invalid(problem: impl fmt::Display) -> Error {
    Error::setting("store", problem)
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, Error> {
        Self::parse_with(url, &|name| std::env::var(name).ok())
    }

    fn parse_with(url: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let mut options = read_url(url)?;
        let named_mode = options.contains_key("sslmode");
        let named_roots = options.contains_key("sslrootcert");
        let named_host = options.contains_key("host");
        for (option, name) in environment::VARIABLES {
            // The address of another host would take the place of the URL's.
            if let Some(value) = variable(name).filter(|value| !value.is_empty())
                && !(option == "hostaddr" && named_host)
            {
                options.entry(option.to_owned()).or_insert(value);
            }
        }
        let mut take = |option: &str| options.remove(option);
        let schema = take("schema").unwrap_or_else(|| DEFAULT_SCHEMA.to_owned());
        let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
        if !(1..64).contains(&schema.len()) || !schema.bytes().all(is_plain) {
            return Err(invalid(
                "a schema's name has 1 to 63 lower-case letters, digits and underscores",
            ));
        }
        let answer_timeout = match take("answer_timeout").map(|seconds| seconds.parse()) {
            None => ANSWER_TIMEOUT,
            Some(Ok(seconds @ 1..)) => Duration::from_secs(seconds),
            Some(_) => return Err(invalid("answer_timeout is a number of seconds, at least 1")),
        };
        let [mode, roots, certificate, key, password_file] =
            ["sslmode", "sslrootcert", "sslcert", "sslkey", "passfile"].map(take);
        let mode = mode.map(|mode| {
            Mode::parse(&mode).ok_or_else(|| {
                invalid("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")
            })
        });
        let mut config = configure(options, url.contains("password="))?;
        let is_tcp = |host: &Host| matches!(host, Host::Tcp(_));
        let mode = match mode.transpose()? {
            Some(mode) if named_mode => mode,
            // No variable weakens what the URL asks for.
            Some(Mode::VerifyCa) if named_roots => Mode::VerifyCa,
            _ if named_roots => Mode::VerifyFull,
            // As in `psql`, the variables ask for no TLS on a socket.
            _ if !config.get_hosts().iter().any(is_tcp) => Mode::Disable,
            Some(mode) => mode,
            None if variable("PGREQUIRESSL").as_deref() == Some("1") => Mode::VerifyCa,
            None if roots.is_some() => Mode::VerifyFull,
            None if certificate.is_some() => Mode::Prefer,
            None => Mode::Disable,
        };
        let identity = match (&certificate, &key) {
            (Some(certificate), key) => {
                Some((&**certificate, &**key.as_ref().unwrap_or(certificate)))
            }
            (None, _) => None,
        };
        let tls = tls::settings(mode, roots.as_deref(), identity).map_err(invalid)?;
        if config.get_password().is_none()
            && let Some(file) =
                environment::read_password_file(password_file.as_deref(), variable("HOME"))
            && let Some(password) = password_for(&config, &file, variable("USER"))
        {
            config.password(password);
        }
        Ok(Self {
            config,
            mode,
            tls,
            schema,
            answer_timeout,
        })
    }

    /// The connection gets a thread of its own, so that its client can be waited for anywhere,
    /// even within another runtime.
    pub fn connect(&self) -> Fallible<(Client, Connection)> {
        let (tls, mut config) = (
            MakeRustlsConnect::new(self.tls.clone()),
            self.config.clone(),
        );
        let (first, second) = match self.mode {
            Mode::Disable => (SslMode::Disable, None),
            Mode::Allow => (SslMode::Disable, Some(SslMode::Require)),
            Mode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            Mode::VerifyCa | Mode::VerifyFull => (SslMode::Require, None),
        };
        let limit = *config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
        let limit = limit.saturating_mul(config.get_hosts().len() as u32);
        let connect = async move {
            match (config.ssl_mode(first).connect(tls.clone()).await, second) {
                (Err(error), Some(second)) => {
                    config.ssl_mode(second).connect(tls).await.or(Err(error))
                }
                (outcome, _) => outcome,
            }
        };
        let (sender, receiver) = std::sync::mpsc::channel();
        let (_hang_up, hung_up) = oneshot::channel();
        let serve = move || -> Fallible<()> {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let outcome = runtime.block_on(async {
                let connected = tokio::time::timeout(limit, connect).await;
                let (client, connection) =
                    connected.map_err(|_| format!("no answer within {} s", limit.as_secs()))??;
                // The client learns of a failure at its next request.
                if sender.send(client).is_ok() {
                    select(pin!(connection), hung_up).await;
                }
                Ok(())
            });
            // A name lookup cannot be cancelled.
            runtime.shutdown_background();
            outcome
        };
        let thread = std::thread::Builder::new().name("postgres".to_owned());
        let thread = thread.spawn(serve)?;
        let client = receiver.recv().map_err(|_| match thread.join() {
            Ok(Err(error)) => error,
            _ => "the connection's thread failed".into(),
        })?;
        Ok((client, Connection { _hang_up }))
    }
}

/// The parts of a URL under the names of their options. Several hosts or ports are joined by commas.
fn read_url(url: &str) -> Result<Options, Error> {
    let rest = url
        .strip_prefix("postgres://")
        .or(url.strip_prefix("postgresql://"));
    let rest =
        rest.ok_or_else(|| invalid("expected a URL such as postgres://user@host/database"))?;
    let (login, rest) = rest.split_once('@').unwrap_or(("", rest));
    // Else a part of the password would be taken for the host, and shown.
    if login.contains('?') || rest.contains('@') {
        return Err(invalid(
            "in a name or a password, write @ as %40 and ? as %3F",
        ));
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (mut hosts, mut ports): (Vec<&str>, Vec<&str>) =
        (servers.split(',').filter(|server| !server.is_empty()))
            .map(|server| match server.rsplit_once(':') {
                Some((host, port)) if !port.ends_with(']') => (host, port),
                _ => (server, ""),
            })
            .map(|(host, port)| (host.trim_matches(['[', ']']), port))
            .unzip();
    if ports.iter().all(|port| port.is_empty()) {
        ports.clear();
    }
    let mut pairs = vec![("user", user), ("password", password), ("dbname", database)];
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        match pair.split_once('=').unwrap_or((pair, "")) {
            ("host", host) => hosts.push(host),
            ("port", port) => ports.push(port),
            pair => pairs.push(pair),
        }
    }
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    pairs.extend([("host", &*hosts), ("port", &*ports)]);
    let is_said = |(name, value): &(&str, &str)| {
        !value.is_empty() || !matches!(*name, "user" | "password" | "dbname" | "host" | "port")
    };
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Ok(pairs
        .into_iter()
        .filter(is_said)
        .map(|(name, value)| (decode(name), decode(value)))
        .collect())
}

fn configure(mut options: Options, may_quote_password: bool) -> Result<Config, Error> {
    if let Some(address) = options.get("hostaddr").cloned() {
        options.entry("host".to_owned()).or_insert(address);
    }
    if !options.contains_key("host") {
        return Err(invalid("the URL names no host, and PGHOST is not set"));
    }
    let quote = |value: &str| value.replace('\\', "\\\\").replace('\'', "\\'");
    let pairs = options
        .iter()
        .map(|(name, value)| format!("{name}='{}' ", quote(value)));
    let mut config: Config =
        pairs
            .collect::<String>()
            .parse()
            .map_err(|error: tokio_postgres::Error| {
                // What follows an & in a password would be quoted as an unknown option.
                invalid(if may_quote_password {
                    error.to_string()
                } else {
                    explain(&error)
                })
            })?;
    if config.get_application_name().is_none() {
        config.application_name("evoforage");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(TCP_TIMEOUT);
    }
    config.keepalives_idle(config.get_keepalives_idle().min(TCP_TIMEOUT / 2));
    Ok(config)
}

fn password_for(config: &Config, file: &str, system_user: Option<String>) -> Option<String> {
    let host = match config.get_hosts().first()? {
        Host::Tcp(name) => name,
        #[cfg(unix)]
        Host::Unix(_) => "localhost",
    };
    let port = config
        .get_ports()
        .first()
        .unwrap_or(&DEFAULT_PORT)
        .to_string();
    let user = config.get_user().or(system_user.as_deref())?;
    environment::find_password(
        file,
        [host, &port, config.get_dbname().unwrap_or(user), user],
    )
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("postgres://")?;
        let ports = self.config.get_ports();
        for (index, host) in self.config.get_hosts().iter().enumerate() {
            if index > 0 {
                f.write_char(',')?;
            }
            match host {
                Host::Tcp(name) if name.contains(':') => write!(f, "[{name}]")?,
                Host::Tcp(name) => f.write_str(name)?,
                #[cfg(unix)]
                Host::Unix(folder) => f.write_str(&folder.to_string_lossy().replace('/', "%2F"))?,
            }
            let port = ports.get(index).or(ports.first());
            write!(f, ":{}", port.unwrap_or(&DEFAULT_PORT))?;
        }
        write!(f, "/{}", self.config.get_dbname().unwrap_or_default())?;
        if self.schema != DEFAULT_SCHEMA {
            write!(f, "?schema={}", self.schema)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn our_own_options_are_taken_out_and_the_rest_passed_on() {
        let url = "postgresql://kim:p%40ss@db.test/web?schema=mosses&connect_timeout=3&sslmode=verify-full";
        let address = Address::parse(url).unwrap();
        assert_eq!(
            address.to_string(),
            "postgres://db.test:5432/web?schema=mosses"
        );
        assert_eq!(address.config.get_password(), Some(&b"p@ss"[..]));
        assert_eq!(address.mode, Mode::VerifyFull);
        assert_eq!(
            address.config.get_connect_timeout(),
            Some(&Duration::from_secs(3))
        );
    }

    fn parse_under(url: &str, variables: &[(&str, &str)]) -> Address {
        let variable = |name: &str| {
            variables
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| value.to_string())
        };
        Address::parse_with(url, &variable).unwrap()
    }

    #[test]
    fn variables_fill_in_what_the_url_leaves_out() {
        let variables = [
            ("PGHOST", "db.test"),
            ("PGPORT", "6000"),
            ("PGDATABASE", "web"),
            ("PGUSER", "kim"),
            ("PGPASSWORD", "it's \\"),
        ];
        for (url, shown) in [
            ("postgres://", "postgres://db.test:6000/web"),
            ("postgres://other.test/", "postgres://other.test:6000/web"),
            ("postgres://[::1]:7/a", "postgres://[::1]:7/a"),
            (
                "postgres://[::1],b.test:7",
                "postgres://[::1]:5432,b.test:7/web",
            ),
            ("postgres://:7", "postgres://db.test:7/web"),
        ] {
            let address = parse_under(url, &variables);
            assert_eq!(address.to_string(), shown);
            assert_eq!(address.config.get_user(), Some("kim"));
            assert_eq!(address.config.get_password(), Some(&b"it's \\"[..]));
        }
    }

    #[test]
    fn a_variable_sets_the_mode_but_never_weakens_the_urls() {
        for (query, variable, mode) in [
            ("", "", Mode::Disable),
            ("", "require", Mode::VerifyCa),
            ("", "prefer", Mode::Prefer),
            ("sslmode=verify-full", "disable", Mode::VerifyFull),
            ("sslrootcert=system", "prefer", Mode::VerifyFull),
            ("sslmode=allow", "require", Mode::Allow),
        ] {
            let address = parse_under(
                &format!("postgres://db.test/web?{query}"),
                &[("PGSSLMODE", variable)],
            );
            assert_eq!(address.mode, mode, "{query} under {variable}");
        }
    }

    #[test]
    fn malformed_urls_are_refused_with_the_cause() {
        for (url, cause) in [
            ("mysql://db.test/web", "expected a URL"),
            ("postgres:///web", "no host"),
            ("postgres://db.test/web?schema=a\";--", "schema's name"),
            ("postgres://db.test/web?sslmode=maybe", "verify-full"),
            (
                "postgres://db.test/web?sslrootcert=absent.pem",
                "absent.pem",
            ),
            ("postgres://db.test/web?colour=red", "colour"),
        ] {
            let message = Address::parse_with(url, &|_| None)
                .err()
                .unwrap()
                .to_string();
            assert!(message.contains(cause), "{url}: {message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_part_of_a_badly_escaped_password_is_shown(
            password in "(qq|[@:/?&=#%,\\[\\] é]){1,6}",
            tail in "([@:/?&=%,\\[\\]é1]|schema|port){0,5}",
        ) {
            for url in [
                format!("postgres://kim:{password}@db.test/web{tail}"),
                format!("postgres://db.test/web?password={password}&{tail}"),
            ] {
                let shown = Address::parse(&url).map_or_else(|error| error.to_string(), |address| address.to_string());
                prop_assert!(!shown.contains("qq"), "{url}: {shown}");
            }
        }
    }
}
