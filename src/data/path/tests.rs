use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{FieldPath, Step};
use crate::data::value::Value;

#[test]
fn other_spellings_read_as_ours() {
    for (given, ours) in [
        (".a.b", "a.b"),
        ("{$.a['b.c'][0]}", r#"a["b.c"][0]"#),
        (r"a.b\.c/d", r#"a["b.c/d"]"#),
        (r#"a[?(@.type=="Ready")].b"#, "a[type=Ready].b"),
        ("a[?(@.protocol == 'UDP' && @.port == 53)]", "a[port=53,protocol=UDP]"),
        (r#"a[protocol=UDP, port="53"]"#, r#"a[port="53",protocol=UDP]"#),
        ("a[=x.io/y][*]", r#"a[="x.io/y"][*]"#),
        (r#"a[""]"#, r#"a[""]"#),
    ] {
        assert_eq!(given.parse::<FieldPath>().unwrap().to_string(), ours);
    }
}

#[test]
fn a_bad_path_says_where_it_goes_wrong() {
    for (given, said) in [
        ("", "character 1"),
        ("a..b", "character 3"),
        ("a.*", "character 3"),
        ("a b", "character 2"),
        ("a[1", "equality"),
        ("a[-1]", "expected a position"),
        ("a[?(@.b>1)]", "equality"),
        ("a[?(@.b.c==1)]", "own fields"),
        ("a[\"b]", "not closed"),
        ("[0]", "starts with a field"),
    ] {
        let error = given.parse::<FieldPath>().unwrap_err();
        assert!(error.contains(said), "{given}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_path_that_is_written_reads_back(texts in prop::collection::vec(r#"[a1e\-.\[\]"*\\ ${}=,'?()é\n]{0,4}"#, 5), number: i64) {
        let [first, second, key, value, member] = <[String; 5]>::try_from(texts).unwrap();
        let path = FieldPath(vec![
            Step::Field(first.into()),
            Step::Keys(vec![(key.into(), value.into())]),
            Step::Member(member.into()),
            Step::Member(Value::from(number)),
            Step::Field(second.into()),
        ]);
        prop_assert_eq!(path.to_string().parse::<FieldPath>(), Ok(path));
    }
}
