use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use oncotune_optimizers::*;

use crate::{assert_refused, plane, sphere};

fn p28(name: &str) -> Search<'static> {
    let plan = match name {
        "de" => DifferentialEvolution::new().population(10).into(),
        "ga" => Genetic::new().population(10).into(),
        "pso" => ParticleSwarm::new().population(10).into(),
        "firefly" => Firefly::new().population(10).into(),
        _ => Plan::named(name).unwrap(),
    };
    Search::new(plane(), plan).seed(7).budget(65)
}

/// The history, and how many calls it took.
fn counted(search: &Search) -> (History, usize) {
    let calls = AtomicUsize::new(0);
    let history = search.minimize(|c| {
        calls.fetch_add(1, Relaxed);
        sphere(c)
    });
    (history.unwrap(), calls.into_inner())
}

const TASK: &str = "ONCOTUNE_TEST_TASK";

fn in_another_process(task: &str, path: &Path) -> bool {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "resuming::the_other_process", "--ignored"]).env("RAYON_NUM_THREADS", "1");
    child.env(TASK, format!("{task} {}", path.display())).stdout(Stdio::null()).status().unwrap().success()
}

#[test]
#[ignore = "other tests run it as their second process"]
fn the_other_process() {
    let Ok(task) = std::env::var(TASK) else { return };
    match task.split_once(' ').unwrap() {
        ("tell", path) => {
            let checkpoint = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
            let mut session = p28("bayes").resume(Direction::Minimize, checkpoint).unwrap();
            for job in session.ask().into_iter().rev() {
                session.tell(job.trial, sphere(&job.candidate)).unwrap();
            }
            fs::write(path, serde_json::to_vec(&session.checkpoint()).unwrap()).unwrap();
        }
        (name, path) => {
            let calls = AtomicUsize::new(0);
            let die_in_the_26th = |c: &Candidate| {
                if calls.fetch_add(1, Relaxed) == 25 { std::process::exit(9) } else { sphere(c) }
            };
            p28(name).log(path, "sphere").minimize(die_in_the_26th).unwrap();
        }
    }
}

#[test]
fn p28_a_process_that_died_resumes_bit_for_bit() {
    let folder = tempfile::tempdir().unwrap();
    for name in Plan::NAMES {
        let path = folder.path().join("new folder").join(name);
        assert!(!in_another_process(name, &path));
        let (unbroken, calls) = counted(&p28(name));
        assert_eq!(calls, if name == "grid" { 64 } else { 65 });
        assert_eq!(counted(&p28(name).log(&path, "sphere")), (unbroken.clone(), calls - 25), "{name}");
        assert_eq!(counted(&p28(name).log(&path, "sphere")), (unbroken, 0), "{name}");
    }
}

#[test]
fn a_larger_budget_carries_the_log_on() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["de", "ga", "pso", "sa", "firefly", "random", "bayes"] {
        let logged = p28(name).log(folder.path().join(name), "");
        assert_eq!(counted(&logged.clone().budget(25)).1, 25);
        assert_eq!(counted(&logged), (counted(&p28(name)).0, 40), "{name}");
        assert_eq!(counted(&logged.clone().budget(140)).1, 75, "{name}");
        assert_eq!(counted(&logged.budget(10)).1, 0, "{name}");
    }
}

#[test]
fn a_raced_log_cut_at_any_byte_resumes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let search = p28("de").budget(30).log(file.path(), "données");
    let run = || {
        search.cross_validate(Direction::Minimize, 5, |c, fold| match c["x"] + fold as f64 {
            x if x < -3.0 => Err("échec"),
            x => Ok(vec![Some(sphere(c) + x.sin()), (fold > 0).then(|| sphere(c))]),
        })
    };
    let unbroken = run().unwrap();
    assert!(unbroken.stopped() > 0 && unbroken.failed() > 0, "{unbroken}");
    let log = fs::read(file.path()).unwrap();
    for length in (0..log.len()).step_by(13) {
        fs::write(file.path(), &log[..length]).unwrap();
        assert_eq!(run().unwrap(), unbroken);
        assert_eq!(fs::read(file.path()).unwrap().len(), log.len(), "each trial is logged once");
    }
}

#[test]
fn another_searchs_log_is_refused_and_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path();
    counted(&p28("de").budget(25).log(path, "a"));
    let log = fs::read_to_string(path).unwrap();
    let refuse = |search: Search, words| {
        let before = fs::read(path).unwrap();
        assert_refused(search.minimize(|_| -> f64 { unreachable!() }), words);
        assert_eq!(fs::read(path).unwrap(), before);
    };
    refuse(p28("de").log(path, "b"), r#"its `data` is "a", but this search's is "b""#);
    refuse(p28("de").seed(8).log(path, "a"), "`seed` is 7");
    refuse(p28("pso").log(path, "a"), "`optimizer`");
    refuse(
        Search::new(plane().real("z", 0.0, 1.0), DifferentialEvolution::new()).seed(7).log(path, "a"),
        "`space`",
    );
    refuse(Search::new(plane(), DifferentialEvolution::myeloid()).seed(7).log(path, "a"), "its trial 10 is");
    assert_refused(p28("de").log(path, "a").maximize(sphere), "`direction`");

    let session = p28("de").log(path, "a").session(Direction::Minimize).unwrap();
    refuse(p28("de").log(path, "a"), "another search is using it");
    drop(session);
    for (text, words) in [
        (log.replacen("\"candidate\"", "?", 1), "line 2 is damaged"),
        ("notes".to_owned(), "not a trial log"),
    ] {
        fs::write(path, text).unwrap();
        refuse(p28("de").log(path, "a"), words);
    }
}

#[test]
fn two_processes_take_turns_at_one_session() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let search = p28("bayes").budget(24);
    let mut session = search.session(Direction::Minimize).unwrap();
    while let Some(job) = session.ask().pop() {
        session.tell(job.trial, sphere(&job.candidate)).unwrap();
        assert_refused(session.tell(job.trial, 0.0), "told already");
        fs::write(file.path(), serde_json::to_vec(&session.checkpoint()).unwrap()).unwrap();
        assert!(in_another_process("tell", file.path()));
        session = search
            .resume(Direction::Minimize, serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap())
            .unwrap();
    }
    assert_eq!(session.finish().unwrap(), counted(&search).0);
}

#[test]
fn a_session_ended_early_keeps_what_it_was_told() {
    let mut session = p28("de").session(Direction::Maximize).unwrap();
    assert_refused(session.tell(10, 1.0), "never asked for");
    session.tell(4, Err("node lost")).unwrap();
    session.tell_folds(7, &[Some(1.0), None, Some(2.0)]).unwrap();
    assert_eq!(session.ask().iter().map(|job| job.trial).collect::<Vec<_>>(), [0, 1, 2, 3, 5, 6, 8, 9]);
    let history = session.finish().unwrap();
    assert_eq!((history.best_score(), history.failed(), history.stop()), (1.5, 1, Stop::Requested));
}

#[test]
fn the_logs_format_is_the_documented_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let log = r#"{"oncotune_trials":1,"optimizer":"grid","seed":0,"direction":"minimize","data":"cohort-3","folds":3,"racing":"on","starts":[],"space":[{"name":"n","integer":[1,3]}],"planned":100}
{"trial":0,"candidate":{"n":1},"complete":0.25,"stage":2,"folds":[0.2,null,0.3]}
{"trial":2,"candidate":{"n":3},"failed":"the fit diverged"}
{"trial":1,"candidate":{"n":2},"stopped":0.95,"folds":[0.9]}
"#;
    fs::write(file.path(), log).unwrap();
    let search = Search::new(Space::new().integer("n", 1, 3), Grid::new()).log(file.path(), "cohort-3");
    let history = search.cross_validate(Direction::Minimize, 3, |_, _| Err("evaluated again")).unwrap();
    let statuses: Vec<_> = history.trials().iter().map(|trial| trial.status().clone()).collect();
    assert_eq!(
        statuses,
        [Status::Complete(0.25), Status::Stopped(0.95), Status::Failed("the fit diverged".to_owned())]
    );
    assert_eq!((history.best().stage(), history.best().undefined_folds()), (2, 1));
}
