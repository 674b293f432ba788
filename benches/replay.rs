//! Times reading and replaying logs, beside one `mawk` pass that counts the same file by client.
//!
//! - `cargo bench --bench replay` prints a Markdown table. It needs `mawk` on the path.
//! - `cargo bench --bench replay -- --write PATH --lines N` only writes a log, for timing the page.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    native::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {}

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use std::{
        error::Error,
        fs::File,
        hint::black_box,
        io::{self, BufWriter, Write},
        net::Ipv4Addr,
        path::{Path, PathBuf},
        process::Command,
        time::Instant,
    };

    use clap::{Parser, ValueEnum};
    use flate2::{Compression, write::GzEncoder};
    use ratelab::{
        Algorithm, Limit, Policy,
        replay::{Caps, protocol::Choices, read},
    };

    #[derive(Parser)]
    struct Flags {
        /// Write a log here, and time nothing
        #[arg(long, value_name = "PATH")]
        write: Option<PathBuf>,
        /// The lines in each log
        #[arg(long, default_value_t = 1_000_000)]
        lines: u32,
        /// The format to write
        #[arg(long, default_value = "combined", requires = "write")]
        form: Form,
        /// The clients to write
        #[arg(long, default_value_t = CLIENTS, requires = "write")]
        clients: u32,
        /// Cargo passes this to every benchmark
        #[arg(long, hide = true)]
        bench: bool,
    }

    #[derive(Clone, Copy, PartialEq, ValueEnum)]
    enum Form {
        Combined,
        Gzip,
        Csv,
        Json,
    }

    pub fn main() -> Result<(), Box<dyn Error>> {
        let Flags { write, lines, form, clients, .. } = Flags::parse();
        if let Some(path) = write {
            return Ok(write_log(&path, form, lines, clients)?);
        }
        println!(
            "| {lines} lines | MB | mawk | file to verdict | against mawk | new limit: 100/1m \
             | 1/1m | 1000000/1m | Find my limit | bytes a request |\n|---|{}",
            "--:|".repeat(9)
        );
        let folder = tempfile::tempdir()?;
        for (name, form, lines, clients) in [
            ("combined", Form::Combined, lines, CLIENTS),
            ("combined, one client", Form::Combined, lines, 1),
            ("combined, a client a line", Form::Combined, lines, lines),
            ("combined, gzip", Form::Gzip, lines, CLIENTS),
            ("CSV", Form::Csv, lines, CLIENTS),
            ("JSON lines", Form::Json, lines, CLIENTS),
            ("combined, ten times as many", Form::Combined, lines * 10, CLIENTS),
        ] {
            let path = folder.path().join("log");
            write_log(&path, form, lines, clients)?;
            println!("| {name} | {} |", measure(path, form, lines)?);
        }
        Ok(())
    }

    /// The best of a few rounds, with the contenders taking turns.
    fn measure(path: PathBuf, form: Form, lines: u32) -> Result<String, Box<dyn Error>> {
        let [usual, tight, loose] = ["100/1m", "1/1m", "1000000/1m"].map(policies);
        let (mut best, mut bytes) = ([f64::MAX; 6], 0);
        for _ in 0..3 {
            let (counted, awk) = timed(|| mawk(&path, form));
            let paths = std::slice::from_ref(&path);
            let (result, reading) =
                timed(|| read(paths, &Choices::default(), Caps::default(), |_| {}));
            let (log, summary) = result?;
            assert_eq!((summary.requests, summary.unreadable), (lines.into(), 0));
            assert_eq!(
                summary.clients + u64::from(form == Form::Csv),
                counted?,
                "mawk counts the header"
            );
            let [usual_time, tight, loose] =
                [&usual, &tight, &loose].map(|each| timed(|| log.replay(each)).1);
            let search = timed(|| log.find_limit(&usual, false, &[])).1;
            let round = [awk, reading + usual_time, usual_time, tight, loose, search];
            best = std::array::from_fn(|index| best[index].min(round[index]));
            bytes = log.bytes();
        }
        let (megabytes, ratio) = (path.metadata()?.len() / 1_000_000, best[1] / best[0]);
        let [awk, verdict, rest @ ..] = best.map(|seconds| format!("{:.0} ms", seconds * 1e3));
        let (rest, each) = (rest.join(" | "), bytes as f64 / f64::from(lines));
        Ok(format!("{megabytes} | {awk} | {verdict} | {ratio:.2}x | {rest} | {each:.1}"))
    }

    fn policies(rate: &str) -> [Policy; 5] {
        let rate = rate.parse().expect("a rate");
        Algorithm::ALL.map(|algorithm| Limit::new(algorithm, rate).into())
    }

    fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
        let start = Instant::now();
        (black_box(work()), start.elapsed().as_secs_f64())
    }

    /// Counts requests by client, and returns the number of clients.
    fn mawk(path: &Path, form: Form) -> Result<u64, Box<dyn Error>> {
        let (command, field) = match form {
            Form::Combined => (r#"mawk "$1" "$2""#, 1),
            Form::Gzip => (r#"gzip -dc "$2" | mawk "$1""#, 1),
            Form::Csv => (r#"mawk -F, "$1" "$2""#, 2),
            Form::Json => (r#"mawk -F'"' "$1" "$2""#, 12),
        };
        let program = format!("{{ n[${field}]++ }} END {{ for (c in n) k++; print k }}");
        let output = Command::new("sh").args(["-c", command, "sh", &program]).arg(path).output()?;
        let clients = String::from_utf8(output.stdout)?.trim().parse();
        Ok(clients
            .map_err(|_| format!("mawk failed: {}", String::from_utf8_lossy(&output.stderr)))?)
    }

    fn write_log(path: &Path, form: Form, lines: u32, clients: u32) -> io::Result<()> {
        let file = File::create(path)?;
        if form != Form::Gzip {
            return write_lines(BufWriter::new(file), form, lines, clients);
        }
        let mut gzip = GzEncoder::new(file, Compression::default());
        write_lines(BufWriter::new(&mut gzip), form, lines, clients)?;
        gzip.finish().map(drop)
    }

    /// A day of traffic, a little out of order, from a few heavy clients and many light ones.
    fn write_lines(mut out: impl Write, form: Form, lines: u32, clients: u32) -> io::Result<()> {
        let mut random = fastrand::Rng::with_seed(5);
        if form == Form::Csv {
            writeln!(out, "time,client,path,status,bytes")?;
        }
        for line in 0..lines {
            let millis =
                START + i64::from(line) * 86_400_000 / i64::from(lines) - random.i64(0..1500);
            let time = jiff::Timestamp::from_millisecond(millis).expect("a time in range");
            let rank = if clients >= lines {
                line
            } else {
                (random.f64().powi(5) * f64::from(clients)) as u32
            };
            // An odd factor scatters the ranks over 10.0.0.0/8 with no two alike.
            let client =
                Ipv4Addr::from_bits(10 << 24 | rank.wrapping_mul(2_654_435_761) & 0xFF_FFFF);
            let (item, bytes) = (random.u32(..100_000), random.u32(200..90_000));
            let path = format!("/api/v2/products/{item}?page={}", item % 40);
            match form {
                Form::Combined | Form::Gzip => writeln!(
                    out,
                    r#"{client} - - [{}] "GET {path} HTTP/1.1" 200 {bytes} "https://example.com/" "{AGENT}""#,
                    time.strftime("%d/%b/%Y:%H:%M:%S +0000")
                ),
                Form::Csv => writeln!(out, "{time},{client},{path},200,{bytes}"),
                Form::Json => writeln!(
                    out,
                    r#"{{"level":"info","ts":{}.{:03},"request":{{"remote_ip":"{client}","method":"GET","uri":"{path}","headers":{{"User-Agent":["{AGENT}"]}}}},"size":{bytes},"status":200}}"#,
                    millis / 1000,
                    millis % 1000
                ),
            }?;
        }
        out.flush()
    }

    const CLIENTS: u32 = 50_000;
    const START: i64 = 1_740_960_000_000;
    const AGENT: &str = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 \
        (KHTML, like Gecko) Chrome/133.0.0.0 Safari/537.36";
}
