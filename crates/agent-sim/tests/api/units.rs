use agent_sim::{Bytes, Fleet, Rate, Share};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn sizes_are_read_as_people_write_them() {
    for (text, bytes) in [
        ("512", 512),
        ("20 kB", 20_000),
        ("20KB", 20_000),
        (" 1.5 mb ", 1_500_000),
        ("64 KiB", 65_536),
        ("3k", 3000),
    ] {
        assert_eq!(text.parse::<Bytes>().unwrap().get(), bytes, "{text}");
    }
    for text in ["", "kB", "-1 kB", "1,5 MB", "20 kg", "inf", "NaN", "1 iB"] {
        assert!(
            text.parse::<Bytes>()
                .unwrap_err()
                .to_string()
                .contains("such as \"20 kB\""),
            "{text}"
        );
    }
}

#[test]
fn rates_tell_bits_from_bytes() {
    for text in [
        "8 Mbit/s",
        "8 Mbps",
        "8mbps",
        "1 MB/s",
        "1000 kBps",
        "1000000",
    ] {
        assert_eq!(
            text.parse::<Rate>().unwrap().bytes_per_second(),
            1e6,
            "{text}"
        );
    }
    assert!("8 mb/s".parse::<Rate>().is_err());
    assert!(
        "0 Mbit/s"
            .parse::<Rate>()
            .unwrap_err()
            .to_string()
            .contains("nothing would ever arrive")
    );
}

#[test]
fn quantities_print_with_three_digits() {
    let shown = [999, 999_600, 12_345_678].map(|bytes| Bytes::new(bytes).to_string());
    assert_eq!(shown, ["999 B", "1 MB", "12.3 MB"]);
    assert_eq!(Share::new(0.07).unwrap().to_string(), "7%");
}

#[test]
fn settings_take_numbers_or_units() {
    let read = |json: &str| serde_json::from_str::<Fleet>(json).map_err(|error| error.to_string());
    assert_eq!(
        read(r#"{"overhead": "250 ms", "coverage": "50%", "size": "2 kB"}"#),
        read(r#"{"overhead": 0.25, "coverage": 0.5, "size": 2000}"#)
    );
    assert!(
        read(r#"{"coverage": 50}"#)
            .unwrap_err()
            .contains("50 is not between 0 and 1")
    );
    assert!(
        read(r#"{"timeout": -1}"#)
            .unwrap_err()
            .contains("such as \"40 ms\"")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damaged_quantities_are_refused_or_usable(text in "[-+0-9. ]{0,30}(k|M|Ki|E|é)?(B|b|bit)?(/s|ps)?\\PC?") {
        if let Ok(rate) = text.parse::<Rate>() {
            prop_assert!(rate.bytes_per_second() > 0.0 && rate.bytes_per_second().is_finite());
        }
        if let Ok(size) = text.parse::<Bytes>() {
            let again = size.to_string().parse::<Bytes>().unwrap();
            prop_assert!(again.get().abs_diff(size.get()) <= size.get() / 100);
        }
    }
}
