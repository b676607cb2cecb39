//! The character sets, and where each gets its mapping. `encoding_rs` follows the web's standard, which merges the
//! ISO 8859 sets into Windows' and fills the gaps in those. Java does neither.

use std::sync::OnceLock;

use encoding_rs::*;

pub(super) struct Definition {
    /// The canonical name and then the aliases, with spaces between them.
    pub names: &'static str,
    pub scheme: Scheme,
    table: OnceLock<Box<Table>>,
}

pub(super) enum Scheme {
    Utf8,
    /// UTF-16 or UTF-32. With `has_mark`, a byte order mark overrules `is_big_endian`.
    Wide {
        width: usize,
        is_big_endian: bool,
        has_mark: bool,
    },
    SingleByte(Bytes),
    MultiByte(&'static Encoding),
}

pub(super) enum Bytes {
    Latin1,
    Iso(&'static Encoding),
    Windows(&'static Encoding),
    /// The characters from 128 on, as far as there are any.
    AsciiAnd(&'static str),
    /// Code page 37, with these changes.
    Ebcdic(&'static [(u8, char)]),
}

const fn define(names: &'static str, scheme: Scheme) -> Definition {
    Definition { names, scheme, table: OnceLock::new() }
}

const fn single(names: &'static str, bytes: Bytes) -> Definition {
    define(names, Scheme::SingleByte(bytes))
}

const fn wide(names: &'static str, width: usize, is_big_endian: bool, has_mark: bool) -> Definition {
    define(names, Scheme::Wide { width, is_big_endian, has_mark })
}

pub(super) static CHARSETS: [Definition; 50] = [
    define("UTF-8", Scheme::Utf8),
    single("ISO-8859-1 8859_1 latin1 l1 cp819", Bytes::Latin1),
    single("US-ASCII ASCII ISO646-US", Bytes::AsciiAnd("")),
    wide("UTF-16 unicode UnicodeBig", 2, true, true),
    wide("UTF-16BE UnicodeBigUnmarked", 2, true, false),
    wide("UTF-16LE UnicodeLittleUnmarked", 2, false, false),
    wide("x-UTF-16LE-BOM UnicodeLittle", 2, false, true),
    wide("UTF-32", 4, true, true),
    wide("UTF-32BE", 4, true, false),
    wide("UTF-32LE", 4, false, false),
    single("ISO-8859-2 8859_2 latin2 l2", Bytes::Iso(&ISO_8859_2_INIT)),
    single("ISO-8859-3 8859_3 latin3", Bytes::Iso(&ISO_8859_3_INIT)),
    single("ISO-8859-4 8859_4 latin4", Bytes::Iso(&ISO_8859_4_INIT)),
    single("ISO-8859-5 8859_5 cyrillic", Bytes::Iso(&ISO_8859_5_INIT)),
    single("ISO-8859-6 8859_6 arabic", Bytes::Iso(&ISO_8859_6_INIT)),
    single("ISO-8859-7 8859_7 greek", Bytes::Iso(&ISO_8859_7_INIT)),
    single("ISO-8859-8 8859_8 hebrew", Bytes::Iso(&ISO_8859_8_INIT)),
    single("ISO-8859-9 8859_9 latin5", Bytes::Iso(&WINDOWS_1254_INIT)),
    single("ISO-8859-13 8859_13", Bytes::Iso(&ISO_8859_13_INIT)),
    single("ISO-8859-15 8859_15 latin9 latin0", Bytes::Iso(&ISO_8859_15_INIT)),
    single("ISO-8859-16 8859_16 latin10", Bytes::Iso(&ISO_8859_16_INIT)),
    single("windows-1250 cp1250", Bytes::Windows(&WINDOWS_1250_INIT)),
    single("windows-1251 cp1251", Bytes::Windows(&WINDOWS_1251_INIT)),
    single("windows-1252 cp1252", Bytes::Windows(&WINDOWS_1252_INIT)),
    single("windows-1253 cp1253", Bytes::Windows(&WINDOWS_1253_INIT)),
    single("windows-1254 cp1254", Bytes::Windows(&WINDOWS_1254_INIT)),
    single("windows-1255 cp1255", Bytes::Windows(&WINDOWS_1255_INIT)),
    single("windows-1256 cp1256", Bytes::Windows(&WINDOWS_1256_INIT)),
    single("windows-1257 cp1257", Bytes::Windows(&WINDOWS_1257_INIT)),
    single("windows-1258 cp1258", Bytes::Windows(&WINDOWS_1258_INIT)),
    single("x-windows-874 windows-874 ms874", Bytes::Windows(&WINDOWS_874_INIT)),
    single("KOI8-R koi8", Bytes::Windows(&KOI8_R_INIT)),
    single("IBM866 cp866", Bytes::Windows(&IBM866_INIT)),
    single("x-MacRoman MacRoman", Bytes::Windows(&MACINTOSH_INIT)),
    single("IBM437 cp437", Bytes::AsciiAnd(CODE_PAGE_437)),
    single("IBM850 cp850", Bytes::AsciiAnd(CODE_PAGE_850)),
    single("IBM037 cp037 ebcdic-cp-us", Bytes::Ebcdic(&[])),
    single("IBM01140 cp1140 ibm1140", Bytes::Ebcdic(&[(0x9f, '€')])),
    single(
        "IBM500 cp500",
        Bytes::Ebcdic(&[(0x4a, '['), (0x4f, '!'), (0x5a, ']'), (0x5f, '^'), (0xb0, '¢'), (0xba, '¬'), (0xbb, '|')]),
    ),
    single(
        "IBM1047 cp1047",
        Bytes::Ebcdic(&[
            (0x25, '\u{85}'),
            (0x5f, '^'),
            (0xad, '['),
            (0xb0, '¬'),
            (0xba, 'Ý'),
            (0xbb, '¨'),
            (0xbd, ']'),
        ]),
    ),
    define("Shift_JIS sjis ms_kanji", Scheme::MultiByte(&SHIFT_JIS_INIT)),
    define("windows-31j ms932 windows-932", Scheme::MultiByte(&SHIFT_JIS_INIT)),
    define("EUC-JP", Scheme::MultiByte(&EUC_JP_INIT)),
    define("ISO-2022-JP jis", Scheme::MultiByte(&ISO_2022_JP_INIT)),
    define("EUC-KR ksc5601", Scheme::MultiByte(&EUC_KR_INIT)),
    define("x-windows-949 ms949 windows-949", Scheme::MultiByte(&EUC_KR_INIT)),
    define("GBK cp936 ms936 windows-936", Scheme::MultiByte(&GBK_INIT)),
    define("GB2312 EUC-CN", Scheme::MultiByte(&GBK_INIT)),
    define("GB18030", Scheme::MultiByte(&GB18030_INIT)),
    define("Big5 ms950 windows-950", Scheme::MultiByte(&BIG5_INIT)),
];

const CODE_PAGE_437: &str = "\
    ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
const CODE_PAGE_850: &str = "\
    ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
    └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";
const CODE_PAGE_37: &str = "\
    \x00\x01\x02\x03\u{9c}\x09\u{86}\x7f\u{97}\u{8d}\u{8e}\x0b\x0c\x0d\x0e\x0f\
    \x10\x11\x12\x13\u{9d}\x0a\x08\u{87}\x18\x19\u{92}\u{8f}\x1c\x1d\x1e\x1f\
    \u{80}\u{81}\u{82}\u{83}\u{84}\x0a\x17\x1b\u{88}\u{89}\u{8a}\u{8b}\u{8c}\x05\x06\x07\
    \u{90}\u{91}\x16\u{93}\u{94}\u{95}\u{96}\x04\u{98}\u{99}\u{9a}\u{9b}\x14\x15\u{9e}\x1a\
    \x20\u{a0}âäàáãåçñ¢.<(+|&éêëèíîïìß!$*);¬-/ÂÄÀÁÃÅÇÑ¦,%_>?øÉÊËÈÍÎÏÌ`:#@'=\"\
    Øabcdefghi«»ðýþ±°jklmnopqrªºæ¸Æ¤µ~stuvwxyz¡¿ÐÝÞ®^£¥·©§¶¼½¾[]¯¨´×\
    {ABCDEFGHI\u{ad}ôöòóõ}JKLMNOPQR¹ûüùúÿ\\÷STUVWXYZ²ÔÖÒÓÕ0123456789³ÛÜÙÚ\u{9f}";

/// A single-byte set, in both directions.
pub(super) struct Table {
    pub characters: [Option<char>; 256],
    bytes: Vec<(char, u8)>,
}

impl Table {
    #[inline]
    pub fn byte(&self, c: char) -> Option<u8> {
        if self.characters.get(c as usize) == Some(&Some(c)) {
            return Some(c as u8);
        }
        self.bytes
            .get(self.bytes.partition_point(|(known, _)| *known < c))
            .filter(|(known, _)| *known == c)
            .map(|pair| pair.1)
    }
}

impl Definition {
    pub fn table(&self) -> &Table {
        self.table.get_or_init(|| {
            let mapped = || (0..=u8::MAX).filter_map(|byte| Some((self.character(byte)?, byte)));
            let mut table = Table { characters: [None; 256], bytes: mapped().collect() };
            mapped().for_each(|(c, byte)| table.characters[usize::from(byte)] = Some(c));
            table.bytes.sort_unstable();
            Box::new(table)
        })
    }

    fn character(&self, byte: u8) -> Option<char> {
        let Scheme::SingleByte(bytes) = &self.scheme else { return None };
        match bytes {
            Bytes::Ebcdic(changes) => {
                let changed = changes.iter().find(|change| change.0 == byte);
                changed.map(|change| change.1).or_else(|| CODE_PAGE_37.chars().nth(byte.into()))
            }
            _ if byte < 0x80 => Some(byte.into()),
            Bytes::Latin1 => Some(byte.into()),
            Bytes::Windows(encoding) if *encoding == WINDOWS_1255 && byte == 0xca => None,
            Bytes::Iso(_) if byte < 0xa0 => Some(byte.into()),
            Bytes::Iso(encoding) | Bytes::Windows(encoding) => {
                encoding.decode_without_bom_handling_and_without_replacement(&[byte])?.chars().find(|c| !c.is_control())
            }
            Bytes::AsciiAnd(upper) => upper.chars().nth(usize::from(byte) - 0x80),
        }
    }
}
