//! The forms here are invented, and none was used to fit the weights.

use page_features::FormKind::{self, *};

use crate::page;

/// The kind, the query field's name, and whether it may be submitted.
fn judge(method: &str, form: &str) -> (FormKind, Option<String>, bool) {
    let form = page(&format!("<form method={method} {form}</form>"))
        .forms()
        .remove(0);
    let verdict = form.verdict();
    let field = verdict
        .query_field()
        .map(|index| form.fields()[index].name().to_owned());
    (verdict.kind(), field, verdict.may_submit())
}

#[test]
fn search_forms_are_found_in_many_languages() {
    let captions = "Search Find Suchen Rechercher Buscar Cerca Zoeken Szukaj Hledat Keresés Sök Hae \
        Ara Найти Пошук Αναζήτηση חיפוש بحث खोजें ค้นหา 搜索 検索 검색";
    for caption in captions.split_whitespace() {
        for method in ["get", "post"] {
            let form = format!("action=/x><input name=w><button>{caption}</button>");
            assert_eq!(
                judge(method, &form),
                (Search, Some("w".into()), true),
                "{method} {caption}"
            );
        }
    }
}

#[test]
fn directories_are_searched_by_name_or_by_choice() {
    for (form, field) in [
        (
            "action=/people>First name <input name=first> Last name <input name=last><button>Search</button>",
            Some("last"),
        ),
        (
            "action=/staff><label>Name <input name=name></label><input type=submit value=Find>",
            Some("name"),
        ),
        (
            "action=/jobs>City <input name=city> Keywords <input name=kw><button>Search</button>",
            Some("kw"),
        ),
        (
            "action=/people><input type=search name=t placeholder='Name or e-mail'><button>Search contacts</button>",
            Some("t"),
        ),
        (
            "action=/search><input type=hidden name=csrf_token value=1><input name=q><button>Go</button>",
            Some("q"),
        ),
        (
            "action=/staff>Department <select name=dept><option>Art<option>Law</select><button>Search</button>",
            None,
        ),
    ] {
        for method in ["get", "post"] {
            assert_eq!(
                judge(method, form),
                (Search, field.map(Into::into), true),
                "{method} {form}"
            );
        }
    }
}

#[test]
fn other_kinds_are_named_and_never_submitted() {
    for (kind, form) in [
        (
            Login,
            "action=/session><input name=user><input type=password name=p><button>Log in</button>",
        ),
        (
            Registration,
            "action=/join><input name=user><input name=email><input type=password name=a><input type=password name=b><button>Register</button>",
        ),
        (
            Recovery,
            "action=/forgot>Forgot your password? <input name=email><button>Reset password</button>",
        ),
        (
            Contact,
            "action=/research/ask><input name=name><input name=email><textarea name=query></textarea><button>Send</button>",
        ),
        (
            Newsletter,
            "action=/n><input type=email name=email><button>Subscribe</button>",
        ),
        (
            Order,
            "action=/cart><input name=qty value=1><button>Add to cart</button>",
        ),
    ] {
        for method in ["get", "post"] {
            assert_eq!(judge(method, form), (kind, None, false), "{method} {form}");
        }
    }
}

#[test]
fn looking_like_a_search_is_not_enough() {
    for form in [
        "action=/search><input name=q><input type=password name=p><button>Search</button>",
        "action=/search><input name=q><input type=file name=f><button>Search</button>",
        "action=/search class=search><input name=q><button>Subscribe to this search</button>",
        "action=/search><input name=q><button>Delete</button>",
        "action=/search/subscribe><input name=q><button>Go</button>",
        "action=/help>Can't find it? <input name=query><textarea name=t></textarea><button>Submit</button>",
        "action=/alerts class=search-box><input name=keywords><input type=email name=e><button>Go</button>",
    ] {
        for method in ["get", "post"] {
            assert!(!judge(method, form).2, "{method} {form}");
        }
    }
}

#[test]
fn a_post_needs_stronger_evidence() {
    for form in [
        "action=/x><input name=q><button>Go</button>",
        "action=/contacts><input type=search name=t placeholder='Name or e-mail'><button>Search contacts</button>",
        "action=/search><input name=q><input name=phone><button>Search</button>",
    ] {
        assert!(judge("get", form).2 && !judge("post", form).2, "{form}");
    }
}
