//! Runs a job file, and reads its records into a struct.
#[derive(serde::Deserialize)]
struct Person {
    email: String,
    phone: Option<String>,
}

fn main() -> Result<(), evoforage::Error> {
    let job = evoforage::Job::read(std::env::args().nth(1).unwrap_or("job.toml".into()))?;
    job.run(&evoforage::Context::new())?;
    for person in job.records::<Person>()? {
        println!("{} {}", person.email, person.phone.unwrap_or_default());
    }
    Ok(())
}
