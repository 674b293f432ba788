mod flags;
mod print;

pub use flags::Flags;

use std::{
    error::Error,
    fs,
    io::{self, Read, Write},
    path::PathBuf,
};

use ratelab::{
    replay::{
        Caps, Log, Source, nginx_config,
        protocol::{ReadError, Summary},
        read,
    },
    sim::sample_log,
};

/// Prints the answer to `out`. If that is for a program, what was read goes to `aside`.
pub fn run(
    flags: &Flags,
    out: &mut dyn Write,
    aside: &mut dyn Write,
) -> Result<(), Box<dyn Error>> {
    let policies = flags.policies()?;
    if flags.nginx {
        return Ok(write!(out, "{}", nginx_config(&policies[0])?)?);
    }
    let (log, summary) = read_log(flags)?;
    let about: &mut dyn Write = if flags.json || flags.csv { aside } else { out };
    print::summary(about, &summary)?;
    let outcome = log.replay(&policies);
    if let Some(warning) = &outcome.too_coarse {
        writeln!(about, "note: {warning}")?;
    }
    if flags.csv {
        return Ok(write!(out, "{}", log.affected_csv(&policies))?);
    }

    let named = |name: &String| log.client_named(name).ok_or(format!("no client is \"{name}\""));
    let left_out = flags.leave_out.iter().map(named).collect::<Result<Vec<_>, _>>()?;
    let limits = flags.find_limit.then(|| log.find_limit(&policies, flags.has_size(), &left_out));
    if flags.json {
        print::json(out, &outcome, limits.as_ref())?;
    } else {
        print::tables(out, &outcome, limits.as_ref(), policies[0].limits()[0].rate().window())?;
    }
    Ok(())
}

fn read_log(flags: &Flags) -> Result<(Log, Summary), Box<dyn Error>> {
    let mut inputs = flags.files.iter().map(Input::new).collect::<Result<Vec<_>, _>>()?;
    if flags.sample {
        inputs.push(Input::Held("synthetic sample".to_owned(), sample_log().into_bytes()));
    }
    read(&inputs, &flags.choices(), Caps::default(), |_| {}).map_err(|error| match error {
        ReadError { needs_date_order: true, .. } => format!("{error} (--date-order)").into(),
        _ => error.into(),
    })
}

/// A pipe cannot be opened twice, so its bytes are held.
enum Input {
    File(PathBuf),
    Held(String, Vec<u8>),
}

impl Input {
    fn new(path: &PathBuf) -> Result<Self, String> {
        let failed = |error| format!("{}: {error}", path.name());
        if path.as_os_str() == "-" {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map_err(failed)?;
            Ok(Self::Held("standard input".to_owned(), bytes))
        } else if path.is_file() {
            Ok(Self::File(path.clone()))
        } else {
            Ok(Self::Held(path.name(), fs::read(path).map_err(failed)?))
        }
    }
}

impl Source for Input {
    fn name(&self) -> String {
        match self {
            Self::File(path) => path.name(),
            Self::Held(name, _) => name.clone(),
        }
    }

    fn size(&self) -> u64 {
        match self {
            Self::File(path) => path.size(),
            Self::Held(_, bytes) => bytes.len() as u64,
        }
    }

    fn open(&self) -> io::Result<impl Read> {
        Ok(match self {
            Self::File(path) => Box::new(path.open()?) as Box<dyn Read>,
            Self::Held(_, bytes) => Box::new(&bytes[..]),
        })
    }
}
