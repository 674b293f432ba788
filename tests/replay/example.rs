use std::{env, fs, path::Path};

use clap::Parser;
use serde_json::{Value, json};

use crate::cli::{Flags, run};

fn replay(file: &Path, flags: &str) -> Result<String, String> {
    let arguments = ["replay", file.to_str().unwrap()].into_iter().chain(flags.split(' '));
    let mut out = Vec::new();
    run(&Flags::try_parse_from(arguments).unwrap(), &mut out, &mut Vec::new())
        .map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

fn as_json(file: &Path, flags: &str) -> Value {
    serde_json::from_str(&replay(file, &format!("{flags} --json")).unwrap()).unwrap()
}

#[test]
fn the_example_prints_each_form_of_answer() {
    let folder = tempfile::tempdir().unwrap();
    let file = &folder.path().join("log.csv");
    let seconds = [0, 0, 0, 1, 1, 2].map(|second| format!("171041040{second},ada,2\n"));
    fs::write(file, format!("time,user,tokens\n{}1710410400,grace,1\n", seconds.concat())).unwrap();

    let all = as_json(file, "--limit 2/1s");
    assert_eq!(all.as_object().unwrap().len(), 5);
    assert_eq!(
        all["fixed-window"],
        json!({"accepted": 6, "rejected": 1, "clients_rejected": 1, "peak": 2})
    );
    for (flags, algorithm, rejected) in [
        ("--limit 2/1s,size=3", "token-bucket", 0),
        ("--limit 2/1s --limit 3/1m", "sliding-log", 3),
        ("--limit sliding-log:2/1s --ban 1/1h", "sliding-log", 4),
        ("--limit 2/1s --cost tokens", "fixed-window", 3),
        ("--limit 2/1s --client none", "fixed-window", 2),
    ] {
        assert_eq!(as_json(file, flags)[algorithm]["rejected"], rejected, "{flags}");
    }
    let spared = as_json(file, "--limit 2/1s --find-limit --leave-out ada");
    assert_eq!(spared["sliding-log"]["smallest_limit"]["100"], 1);

    let text = replay(file, "--limit 2/1s --find-limit").unwrap();
    for part in ["client: user", "too coarse", "Smallest limit per 1s", "\nada "] {
        assert!(text.contains(part), "{text}");
    }
    assert!(replay(file, "--limit 2/1s --csv").unwrap().contains("\nada,6,"));
    assert!(replay(file, "--limit 2/1s --nginx").unwrap().contains("burst=1 nodelay"));
    assert_eq!(
        replay(file, "--limit 2/1s --find-limit --leave-out bob"),
        Err("no client is \"bob\"".into())
    );
}

/// The folder holds two public traces:
///
/// - `apache-combined.log`: `Common Data Formats/apache_logs` in elastic/examples at commit 6d86454
///   (Apache-2.0), with its client and e-mail addresses replaced.
/// - `api-arrivals.csv`: Microsoft's `data/AzureLLMInferenceTrace_code.csv` in
///   Azure/AzurePublicDataset at commit b469a11 (CC BY 4.0).
///
/// The expected values come from a separate model of the algorithms in exact fractions.
#[test]
#[ignore = "needs the folder of public traces that RATELAB_TRACES names"]
fn public_traces_give_their_known_values() {
    let folder = env::var_os("RATELAB_TRACES").expect("RATELAB_TRACES names the traces' folder");
    let known: Vec<Value> =
        serde_json::from_str(include_str!("../fixtures/public-traces.json")).unwrap();
    for trace in known {
        let text = |key: &str| trace[key].as_str().unwrap();
        let file = Path::new(&folder).join(text("file"));
        let flags = format!("--limit 10/{} --find-limit", text("window"));
        assert!(replay(&file, &flags).unwrap().contains(text("counts")), "{file:?}");
        let answer = as_json(&file, &flags);
        for (key, column) in trace["columns"].as_object().unwrap() {
            let found = ratelab::Algorithm::ALL.map(|it| answer.pointer(&format!("/{it}/{key}")));
            assert_eq!(&serde_json::json!(found), column, "{file:?}, {key}");
        }
    }
}
