//! The HTML elements that shape a page's text.

use crate::Zone;

/// What an element does to the text around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Words run on through it.
    Inline,
    /// It parts words, but not lines.
    Spaced,
    /// It starts and ends a line.
    Block,
    /// Its content is not text.
    Hidden,
    /// It has no content.
    Void,
    /// It wraps the document, and a page means the same without it.
    Frame,
}

macro_rules! names {
    ($($variant:ident $name:literal $layout:ident $($zone:ident)?,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) enum Name {
            $($variant,)*
            #[default]
            Other,
        }

        impl Name {
            pub(crate) fn of(name: &[u8]) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Other,
                }
            }

            /// Empty for `Other`.
            pub(crate) fn as_str(self) -> &'static str {
                let name: &[u8] = match self {
                    $(Self::$variant => $name,)*
                    Self::Other => b"",
                };
                str::from_utf8(name).unwrap_or_default()
            }

            pub(crate) fn layout(self) -> Layout {
                match self {
                    $(Self::$variant => Layout::$layout,)*
                    Self::Other => Layout::Inline,
                }
            }

            pub(crate) fn zone(self) -> Option<Zone> {
                match self {
                    $($(Self::$variant => Some(Zone::$zone),)?)*
                    _ => None,
                }
            }
        }
    };
}

names! {
    A b"a" Inline,
    Abbr b"abbr" Inline,
    Address b"address" Block,
    Area b"area" Void,
    Article b"article" Block,
    Aside b"aside" Block Navigation,
    B b"b" Inline Bold,
    Base b"base" Void,
    Big b"big" Inline,
    Blockquote b"blockquote" Block,
    Body b"body" Frame,
    Br b"br" Void,
    Button b"button" Spaced,
    Caption b"caption" Block,
    Center b"center" Block,
    Cite b"cite" Inline,
    Code b"code" Inline,
    Col b"col" Void,
    Datalist b"datalist" Hidden,
    Dd b"dd" Block List,
    Details b"details" Block,
    Dialog b"dialog" Block,
    Dir b"dir" Block List,
    Div b"div" Block,
    Dl b"dl" Block List,
    Dt b"dt" Block List,
    Em b"em" Inline,
    Embed b"embed" Void,
    Fieldset b"fieldset" Block,
    Figcaption b"figcaption" Block,
    Figure b"figure" Block,
    Font b"font" Inline,
    Footer b"footer" Block Navigation,
    Form b"form" Block,
    Frame b"frame" Void,
    Frameset b"frameset" Frame,
    H1 b"h1" Block Header,
    H2 b"h2" Block Header,
    H3 b"h3" Block Header,
    H4 b"h4" Block Header,
    H5 b"h5" Block,
    H6 b"h6" Block,
    Head b"head" Frame,
    Header b"header" Block,
    Hgroup b"hgroup" Block,
    Hr b"hr" Void,
    Html b"html" Frame,
    I b"i" Inline,
    Iframe b"iframe" Hidden,
    Img b"img" Void,
    Input b"input" Void,
    Label b"label" Inline,
    Legend b"legend" Block,
    Li b"li" Block List,
    Link b"link" Void,
    Listing b"listing" Block,
    Main b"main" Block,
    Math b"math" Spaced,
    Menu b"menu" Block List,
    Meta b"meta" Void,
    Nav b"nav" Block Navigation,
    Nobr b"nobr" Inline,
    Noembed b"noembed" Hidden,
    Noframes b"noframes" Block,
    Noscript b"noscript" Spaced,
    Object b"object" Spaced,
    Ol b"ol" Block List,
    Optgroup b"optgroup" Block,
    Option b"option" Block,
    P b"p" Block Paragraph,
    Param b"param" Void,
    Plaintext b"plaintext" Block,
    Pre b"pre" Block,
    S b"s" Inline,
    Script b"script" Hidden,
    Search b"search" Block,
    Section b"section" Block,
    Select b"select" Block,
    Small b"small" Inline,
    Source b"source" Void,
    Span b"span" Inline,
    Strong b"strong" Inline Bold,
    Style b"style" Hidden,
    Sub b"sub" Inline,
    Summary b"summary" Block,
    Sup b"sup" Inline,
    Svg b"svg" Spaced,
    Table b"table" Block Table,
    Tbody b"tbody" Block,
    Td b"td" Block,
    Template b"template" Hidden,
    Textarea b"textarea" Hidden,
    Tfoot b"tfoot" Block,
    Th b"th" Block,
    Thead b"thead" Block,
    Time b"time" Inline,
    Title b"title" Hidden,
    Tr b"tr" Block,
    Track b"track" Void,
    Tt b"tt" Inline,
    U b"u" Inline,
    Ul b"ul" Block List,
    Wbr b"wbr" Void,
    Xmp b"xmp" Block,
}

impl Name {
    pub(crate) const HEADINGS: &[Self] =
        &[Self::H1, Self::H2, Self::H3, Self::H4, Self::H5, Self::H6];

    pub(crate) fn is_heading(self) -> bool {
        Self::HEADINGS.contains(&self)
    }

    pub(crate) fn keeps_lines(self) -> bool {
        matches!(
            self,
            Self::Pre | Self::Listing | Self::Xmp | Self::Plaintext
        )
    }
}
