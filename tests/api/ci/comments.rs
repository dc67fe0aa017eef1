//! `--comment`.

use serde_json::json;

use super::forge::{Forge, OTHER_BOT, OWN, SOMEONE, TOKEN, Trouble};
use super::{NOTHING, Repository, Run};
use crate::harness::Service;
use crate::harness::certificates::{Certificates, FilesOverTls};

const PLAN: &str = "plan --git main k8s --targets-from *";
const REJECTED: &str = "plan --git main k8s --targets-from * --fail-on pipeline";

fn run(forge: &Forge, repository: &Repository, words: &str) -> Run {
    let run = Run::of(&mut forge.job(repository, words));
    assert!(!run.said.contains(TOKEN));
    run
}

fn verdicts(forge: &Forge) -> Vec<String> {
    let first_word = |comment: &String| comment.split([' ', ',']).nth(2).unwrap().into();
    forge.own_comments().iter().map(first_word).collect()
}

#[test]
fn it_finds_its_own_comment_on_any_page_and_edits_it() {
    let (repository, personal) = (Repository::with_change(), Forge::github());
    personal.0.state().is_personal = true;
    for forge in [Forge::github(), Forge::gitlab(), personal] {
        forge.add_comments(SOMEONE, "### Driftgate: QuickSync\n<!-- driftgate:plan -->\n", 230);
        let first = run(&forge, &repository, &format!("{PLAN} -o markdown"));
        assert_eq!((first.code, forge.own_comments()), (0, vec![first.output]));
        forge.add_comments(SOMEONE, "Looks good.", 230);
        assert_eq!(run(&forge, &repository, REJECTED).code, 1);
        assert_eq!((verdicts(&forge), forge.0.state().writes), (vec!["rejected".into()], 2));
    }
}

#[test]
fn the_output_and_the_comment_are_the_same_in_any_form_and_from_a_service() {
    let (repository, service, forge) =
        (Repository::with_change(), Service::start(), Forge::github());
    repository.write(
        "k8s/eu/more.yaml",
        "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}",
    );
    let alone = |words: &str| Run::of(&mut repository.driftgate(words)).output;
    for output in ["text", "json"] {
        for place in [String::new(), format!("--server {}", service.url)] {
            let words = format!("{PLAN} -o {output} {place}");
            assert_eq!(run(&forge, &repository, &words).output, alone(&words));
            assert_eq!(forge.own_comments(), [alone(&format!("{PLAN} -o markdown"))]);
        }
    }
}

#[test]
fn each_key_keeps_a_comment_of_its_own() {
    let (repository, forge) = (Repository::with_change(), Forge::gitlab());
    let keys = ["", "web", "web-2", "a --> @all\n/merge"];
    for words in [PLAN, REJECTED] {
        for key in keys {
            Run::of(forge.job(&repository, words).args(["--comment-key", key]));
        }
    }
    run(&forge, &repository, &format!("{PLAN} --comment-key web"));
    assert_eq!(verdicts(&forge), ["rejected", "PipelineSync", "rejected", "rejected"]);
    let odd = &forge.own_comments()[3];
    assert!(odd.contains("%2Fmerge -->\n\nFor `a --> @all\\n/merge`.\n"), "{odd}");
}

#[test]
fn a_failed_plan_takes_the_place_of_the_old_comment() {
    let repository = Repository::with_change();
    for forge in [Forge::github(), Forge::gitlab()] {
        let fail = || {
            let mut job = forge.job(&repository, PLAN);
            Run::of(job.args(["--render", "echo hunter2 >&2; false"])).fails_with("hunter2");
        };
        fail();
        assert_eq!(forge.own_comments(), NOTHING);
        run(&forge, &repository, PLAN);
        fail();
        let comment = forge.own_comments().concat();
        assert!(comment.starts_with("### Driftgate: the plan failed\n"), "{comment}");
        assert!(!comment.contains("PipelineSync") && !comment.contains("hunter2"));
        run(&forge, &repository, PLAN);
        assert_eq!(verdicts(&forge), ["PipelineSync"]);
    }
}

#[test]
fn a_job_that_may_not_post_writes_its_summary_and_keeps_the_exit_code() {
    let (repository, github, gitlab) =
        (Repository::with_change(), Forge::github(), Forge::gitlab());
    repository.write(".git/summary", "An earlier step.\n");
    github.0.state().is_read_only = true;
    let passed = run(&github, &repository, PLAN);
    assert!(passed.code == 0 && passed.said.contains("pull-requests: write"), "{passed:?}");
    assert_eq!((run(&github, &repository, REJECTED).code, github.0.state().writes), (1, 2));
    let pushed = Run::of(github.job(&repository, PLAN).env("GITHUB_REF", "refs/heads/main"));
    assert!(pushed.code == 0 && pushed.said.contains("not for a pull request"), "{pushed:?}");
    let summary = repository.sh("cat .git/summary");
    assert!(summary.starts_with("An earlier step.\n### Driftgate: PipelineSync"));
    assert_eq!(summary.matches("### Driftgate").count(), 3);

    let forked = Run::of(gitlab.job(&repository, REJECTED).env_remove("GITLAB_TOKEN"));
    assert!(forked.code == 1 && forked.said.contains("GITLAB_TOKEN is not set"), "{forked:?}");
}

#[test]
fn the_event_names_the_pull_request_where_the_ref_does_not() {
    let (repository, forge) = (Repository::with_change(), Forge::github());
    for event in [
        json!({"pull_request": {"number": 5}}),
        json!({"issue": {"number": 5, "pull_request": {}}}),
    ] {
        repository.write(".git/event", event);
        Run::of(
            forge
                .job(&repository, PLAN)
                .env_remove("GITHUB_REF")
                .env("GITHUB_EVENT_PATH", ".git/event"),
        );
    }
    assert_eq!((verdicts(&forge), forge.0.state().writes), (vec!["PipelineSync".into()], 2));
}

#[test]
fn it_waits_as_the_forge_asks_and_never_posts_twice() {
    let repository = Repository::with_change();
    let limit = |status, headers: &[(&'static str, &str)]| Trouble {
        status,
        headers: headers.iter().map(|(name, value)| (*name, value.to_string())).collect(),
        ..Trouble::default()
    };
    let troubles = [
        (limit(403, &[("retry-after", "2")]), "again in 2 s"),
        (limit(429, &[("ratelimit-remaining", "0"), ("ratelimit-reset", "1")]), "again in 1 s"),
        (Trouble { is_stored: true, ..limit(502, &[]) }, "again in 1 s"),
    ];
    for (trouble, pause) in troubles {
        let forge = Forge::github();
        forge.0.state().troubles.push_back(trouble);
        let run = run(&forge, &repository, PLAN);
        assert!(run.code == 0 && run.said.contains(pause), "{run:?}");
        assert_eq!(verdicts(&forge), ["PipelineSync"]);
    }
    let forge = Forge::github();
    let in_an_hour = (jiff::Timestamp::now().as_second() + 3600).to_string();
    let spent = limit(403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &in_an_hour)]);
    forge.0.state().troubles.push_back(spent);
    let run = run(&forge, &repository, PLAN);
    assert!(run.code == 2 && run.said.contains("asks to wait 3"), "{run:?}");
    assert_eq!(forge.0.state().writes, 1);
}

#[test]
fn a_mistake_in_the_set_up_is_an_error() {
    let (repository, forge) = (Repository::with_change(), Forge::github());
    Run::of(&mut repository.driftgate(&format!("{PLAN} --comment gitlab")))
        .fails_with("needs CI_API_V4_URL");
    let wrong = Run::of(forge.job(&repository, PLAN).env("GITHUB_TOKEN", "wrong"));
    assert!(
        wrong.code == 2 && wrong.said.contains("401 Unauthorized (Bad credentials)"),
        "{wrong:?}"
    );

    run(&forge, &repository, PLAN);
    forge.0.state().troubles.push_back(Trouble {
        status: 422,
        message: "Body is too long",
        ..Trouble::default()
    });
    assert_eq!(run(&forge, &repository, PLAN).code, 2);
    assert!(forge.own_comments()[0].contains("the plan could not be posted"));
    assert!(!repository.sh("cat .git/summary").contains("out of date"));
}

#[test]
fn every_earlier_plan_is_edited_and_another_bots_words_are_not() {
    let (repository, forge) = (Repository::with_change(), Forge::github());
    let (old, digest) = (
        "### Driftgate: QuickSync\n<!-- driftgate:plan -->\n",
        "Today:\n<!-- driftgate:plan -->\n",
    );
    forge.add_comments(OTHER_BOT, old, 1);
    forge.add_comments(OTHER_BOT, digest, 1);
    forge.add_comments(OWN, old, 2);
    forge.0.state().troubles.push_back(Trouble { status: 403, ..Trouble::default() });
    assert_eq!(run(&forge, &repository, PLAN).code, 0);
    assert_eq!(verdicts(&forge), ["PipelineSync", "PipelineSync"]);
    assert_eq!(forge.comments_by(OTHER_BOT), [old, digest]);
}

#[test]
fn a_key_fits_within_the_comments_size() {
    let (repository, forge) = (Repository::with_change(), Forge::github());
    run(
        &forge,
        &repository,
        &format!("{PLAN} --max-comment-bytes 650 --comment-key {}", "k".repeat(100)),
    );
    assert!(forge.own_comments()[0].len() <= 650, "{:?}", forge.own_comments());
}

#[test]
fn gitlab_is_trusted_by_the_authority_that_its_runner_names() {
    let (repository, certificates) = (Repository::with_change(), Certificates::new());
    let files = FilesOverTls::serve(repository.path(), &certificates);
    let said = |authority: &str| {
        let mut job = Forge::gitlab().job(&repository, PLAN);
        Run::of(
            job.env("CI_API_V4_URL", &files.url)
                .env("CI_SERVER_TLS_CA_FILE", certificates.path(authority)),
        )
        .said
    };
    assert!(said("ours.crt").contains("does not answer as the forge's API does"));
    let refusal = said("other.crt");
    assert!(refusal.contains("SSL_CERT_FILE") && !refusal.contains("trying again"), "{refusal}");
}
