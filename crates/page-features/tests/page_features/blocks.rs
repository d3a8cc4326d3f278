use crate::page;

/// Each block below the page, as `depth tag text | source`.
fn outline(html: &str) -> Vec<String> {
    let page = page(html);
    let blocks = page.blocks();
    let depth = |index| std::iter::successors(Some(index), |&i: &usize| blocks[i].parent()).count();
    let lines = blocks.iter().enumerate().skip(1).map(|(index, block)| {
        let (text, source) = (&page.text()[block.text()], &page.source()[block.source()]);
        format!("{} {} {text} | {source}", depth(index) - 1, block.tag())
    });
    lines.collect()
}

#[test]
fn implied_end_tags_end_blocks() {
    assert_eq!(
        outline("<dl><dt>a<dd>b<p>c<dt></dl>"),
        [
            "1 dl a\nb\nc | <dl><dt>a<dd>b<p>c<dt></dl>",
            "2 dt a | <dt>a",
            "2 dd b\nc | <dd>b<p>c",
            "3 p c | <p>c",
            "2 dt  | <dt>",
        ]
    );
}

#[test]
fn an_inner_table_or_list_does_not_end_the_outer_one() {
    let depths = |html| {
        outline(html)
            .iter()
            .map(|line| &line[..1])
            .collect::<String>()
    };
    assert_eq!(
        depths("<table><tr><td><table><tr><td>a</table><td>b<tr><td>c"),
        "123456323"
    );
    assert_eq!(depths("<ul><li>a<ul><li>b<li>c</ul><li>d</ul>"), "123442");
}

#[test]
fn breaks_make_lines_and_blank_lines_group_them() {
    assert_eq!(
        outline("<p><a href=m>a</a><br>b<br><br>c</p>")[1..],
        [
            "2 #lines a\nb | <a href=m>a</a><br>b",
            "3 #line a | <a href=m>a</a>",
            "3 #line b | b",
            "2 #line c | c</p>",
        ]
    );
    assert_eq!(
        outline("<pre>a\r\nb</pre>")[1..],
        ["2 #line a | a\r", "2 #line b | b</pre>"]
    );
}
