//! Registers as mstflint lays them out, by the names that its own table gives their fields.

use std::fs;
use std::sync::LazyLock;

static TABLE: LazyLock<String> = LazyLock::new(|| {
    let path =
        crate::unpacked().join("usr/share/mstflint/prm_dbs/switch/ext/register_access_table.adb");
    String::from_utf8_lossy(&fs::read(path).expect("`make target/debian` unpacks it")).into_owned()
});

/// Where the page of PDDR, or the group of PPCNT, starts in its register.
const PAGE: usize = 8;

/// The bytes of a register.
#[derive(Clone, Debug)]
pub struct Register {
    /// Its ID.
    pub id: u32,
    /// As many as a MAD's first block holds.
    pub bytes: [u8; 220],
    fields: Vec<Field>,
}

#[derive(Clone, Debug)]
struct Field {
    name: String,
    /// The byte at which its 32-bit word starts.
    word: usize,
    /// From the least significant of that word.
    lowest_bit: usize,
    bits: usize,
}

impl Register {
    /// One of zeros, by its name such as `PDDR`, the table's name for its layout, and that for its
    /// page or group.
    fn new(name: &str, layout: &str, page: Option<&str>) -> Self {
        let (_, id) = TABLE.split_once(&format!("{name}=0x")).unwrap();
        let mut fields = fields_of(layout, 0);
        fields.extend(page.into_iter().flat_map(|page| fields_of(page, PAGE)));
        Self { id: u32::from_str_radix(&id[..4], 16).unwrap(), bytes: [0; 220], fields }
    }

    #[track_caller]
    fn field(&self, name: &str) -> Field {
        let field = self.fields.iter().find(|field| field.name == name);
        field.unwrap_or_else(|| panic!("no field is named {name}")).clone()
    }

    /// A field of at most 32 bits.
    #[track_caller]
    pub fn get(&self, name: &str) -> u64 {
        let Field { word, lowest_bit, bits, .. } = self.field(name);
        let word = u32::from_be_bytes(*self.bytes[word..].first_chunk().unwrap());
        u64::from(word) >> lowest_bit & ((1 << bits) - 1)
    }

    /// Sets one that is still zero. A negative value becomes its two's complement.
    #[track_caller]
    pub fn set(&mut self, name: &str, value: i64) -> &mut Self {
        let Field { word, lowest_bit, bits, .. } = self.field(name);
        let value = ((value & ((1 << bits) - 1)) << lowest_bit) as u32;
        for (byte, bits) in self.bytes[word..].iter_mut().zip(value.to_be_bytes()) {
            *byte |= bits;
        }
        self
    }

    /// The bytes of a longer field.
    #[track_caller]
    pub fn text(&mut self, name: &str) -> &mut [u8] {
        let Field { word, bits, .. } = self.field(name);
        &mut self.bytes[word..][..bits / 8]
    }
}

fn fields_of(layout: &str, start: usize) -> Vec<Field> {
    let (_, rest) = TABLE.split_once(&format!("<node name=\"{layout}\"")).unwrap();
    let (node, _) = rest.split_once("</node>").unwrap();
    let mut fields = Vec::new();
    for field in node.split("<field").skip(1) {
        let value = |key: &str| {
            field.split_once(&format!(" {key}=\"")).unwrap().1.split('"').next().unwrap()
        };
        let ((word, lowest_bit), (bytes, bits)) = (place(value("offset")), place(value("size")));
        fields.push(Field {
            name: value("name").into(),
            word: start + word,
            lowest_bit,
            bits: bytes * 8 + bits,
        });
    }
    fields
}

/// Bytes and bits, from such as `0x4C.16`.
fn place(text: &str) -> (usize, usize) {
    let (bytes, bits) = text.trim_start_matches("0x").split_once('.').unwrap();
    (usize::from_str_radix(bytes, 16).unwrap(), bits.parse().unwrap())
}

/// The registers that `ibfabric` reads.
impl Register {
    /// MTMP.
    pub fn temperature() -> Self {
        Self::new("MTMP", "mtmp_ext", None)
    }

    /// PLIB.
    pub fn port_mapping() -> Self {
        Self::new("PLIB", "plib_reg_ext", None)
    }

    /// PPCNT, with its group of physical-layer statistics.
    pub fn statistics() -> Self {
        Self::new("PPCNT", "ppcnt_reg_ext", Some("phys_layer_stat_cntrs_ext"))
    }

    /// PDDR, with its page on the module.
    pub fn module() -> Self {
        Self::new("PDDR", "pddr_reg_ext", Some("pddr_module_info_ext"))
    }

    /// PDDR, with its page on why the link went down.
    pub fn link_down() -> Self {
        Self::new("PDDR", "pddr_reg_ext", Some("pddr_link_down_info_page_ext"))
    }
}
