//! Numbers and currencies as pages write them.

/// What may group thousands, besides a point or a comma.
const SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// Words that multiply the number before them, which is then not the value.
const MAGNITUDES: [&str; 9] = [
    "k", "K", "M", "bn", "thousand", "million", "billion", "Mio", "Mrd",
];

/// Signs and their ISO 4217 codes, the longer first. A sign that several countries use is kept.
const SIGNS: [(&str, &str); 30] = [
    ("US$", "USD"),
    ("CA$", "CAD"),
    ("AU$", "AUD"),
    ("NZ$", "NZD"),
    ("HK$", "HKD"),
    ("MX$", "MXN"),
    ("NT$", "TWD"),
    ("C$", "CAD"),
    ("A$", "AUD"),
    ("R$", "BRL"),
    ("S$", "SGD"),
    ("€", "EUR"),
    ("£", "GBP"),
    ("₹", "INR"),
    ("₩", "KRW"),
    ("₽", "RUB"),
    ("₺", "TRY"),
    ("₴", "UAH"),
    ("₪", "ILS"),
    ("₫", "VND"),
    ("฿", "THB"),
    ("₱", "PHP"),
    ("₦", "NGN"),
    ("zł", "PLN"),
    ("Kč", "CZK"),
    ("円", "JPY"),
    ("元", "元"),
    ("$", "$"),
    ("¥", "¥"),
    ("￥", "¥"),
];
const CODES: &str = "AED ARS AUD BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW \
    KWD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR kr Fr Ft Rs lei";

pub(super) fn currency(text: &str) -> Option<String> {
    let is_code = |word: &&str| CODES.split(' ').any(|code| code == *word);
    let code = text.split(|c: char| !c.is_alphabetic()).find(is_code);
    let sign = || {
        SIGNS
            .iter()
            .find(|(sign, _)| text.contains(sign))
            .map(|(_, code)| *code)
    };
    code.or_else(sign).map(str::to_owned)
}

/// The only number in a text: what stands before it, and its digits with the marks between them.
fn only_number(text: &str) -> Option<(&str, &str)> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let digits = &text[start..end];
    let is_one = digits
        .chars()
        .all(|c| c.is_ascii_digit() || c == '.' || c == ',' || SPACES.contains(&c));
    let next_word = text[end..]
        .trim_start()
        .split(|c: char| !c.is_alphabetic())
        .next()?;
    (is_one && !MAGNITUDES.contains(&next_word)).then_some((&text[..start], digits))
}

/// The digits as JSON writes them, if they make a number with this decimal mark.
fn read(digits: &str, mark: char) -> Option<String> {
    let (whole, fraction) = digits
        .split_once(mark)
        .map_or((digits, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let is_grouped = match groups[..] {
        // India groups all but the last three digits in twos.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        }
        _ => true,
    };
    if !is_grouped
        || fraction.is_some_and(|fraction| !fraction.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return None;
    }
    let whole = groups.concat();
    let whole = Some(whole.trim_start_matches('0'))
        .filter(|whole| !whole.is_empty())
        .unwrap_or("0");
    Some(fraction.map_or_else(
        || whole.to_owned(),
        |fraction| format!("{whole}.{fraction}"),
    ))
}

/// The decimal mark that a number shows, if it can be read with only one of them.
pub(super) fn decimal_mark(text: &str) -> Option<char> {
    let (_, digits) = only_number(text)?;
    match (read(digits, '.'), read(digits, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

pub(super) fn parse(text: &str, mark: Option<char>, is_price: bool) -> Option<String> {
    let (before, digits) = only_number(text)?;
    let is_alone = |before: &str| !before.ends_with(char::is_alphanumeric);
    let number = if before.strip_suffix('.').is_some_and(is_alone) {
        read(&format!("0.{digits}"), '.')?
    } else {
        match (read(digits, '.'), read(digits, ','), mark) {
            (Some(point), Some(comma), None) if point != comma => {
                // A price seldom has three decimals.
                [point, comma]
                    .into_iter()
                    .find(|number| is_price && !number.contains('.'))?
            }
            (point, comma, Some(',')) => comma.or(point)?,
            (point, comma, _) => point.or(comma)?,
        }
    };
    let before = before.trim_end_matches(['.', '$', '£', '€', '¥']);
    let is_negative = before.strip_suffix(['-', '−']).is_some_and(is_alone);
    Some(if is_negative {
        format!("-{number}")
    } else {
        number
    })
}
