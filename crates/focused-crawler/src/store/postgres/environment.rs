//! What `psql` takes from its surroundings: the `PG*` variables and the password file.

use std::path::PathBuf;

/// Each connection option with its variable.
pub(super) const VARIABLES: [(&str, &str); 18] = [
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("user", "PGUSER"),
];

/// The text of the password file, unless other users may read it.
pub(super) fn read_password_file(named: Option<&str>, home: Option<String>) -> Option<String> {
    let default = || Some(PathBuf::from(home?).join(".pgpass"));
    let path = named.map(PathBuf::from).or_else(default)?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o077 != 0 {
        return None;
    }
    std::fs::read_to_string(path).ok()
}

/// The password of the first line `host:port:database:user:password` that matches. A field may be `*`.
pub(super) fn find_password(file: &str, wanted: [&str; 4]) -> Option<String> {
    let mut lines = file.lines().filter(|line| !line.starts_with('#'));
    lines.find_map(|line| {
        let mut fields = split(line).into_iter();
        let mut matches = |wanted| {
            fields
                .next()
                .is_some_and(|field| field == "*" || field == wanted)
        };
        wanted
            .into_iter()
            .all(&mut matches)
            .then(|| fields.next())?
    })
}

/// A backslash escapes a colon or itself.
fn split(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_matching_line_gives_the_password() {
        let file =
            "# db.test:*:*:*:no\ndb.test:5433:*:kim:no\n*:5432:web:kim:a\\:b\\\\\n*:*:*:*:last";
        let find = |user| super::find_password(file, ["db.test", "5432", "web", user]);
        assert_eq!(find("kim").as_deref(), Some("a:b\\"));
        assert_eq!(find("ada").as_deref(), Some("last"));
    }
}
