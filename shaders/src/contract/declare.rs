//! The macros that write a declaration in both languages.

use glam::Vec3;

/// A value that is a run of 32-bit words, with no padding.
pub trait Words: bytemuck::Pod {
    const WORDS: u32 = size_of::<Self>() as u32 / 4;
    /// The 16-byte rows that it takes.
    const ROWS: u32 = Self::WORDS.div_ceil(4);

    fn wgsl_type() -> &'static str;

    /// A WGSL expression for the value, from the next expressions of `u32`.
    fn from_words(words: &mut dyn Iterator<Item = String>) -> String;

    /// The converse: an expression of `u32` for each word of `value`.
    fn to_words(value: &str) -> Vec<String>;
}

macro_rules! scalars {
    ($($type:ident),*) => {$(
        impl Words for $type {
            fn wgsl_type() -> &'static str {
                stringify!($type)
            }

            fn from_words(words: &mut dyn Iterator<Item = String>) -> String {
                format!("bitcast<{}>({})", Self::wgsl_type(), words.next().unwrap_or_default())
            }

            fn to_words(value: &str) -> Vec<String> {
                vec![format!("bitcast<u32>({value})")]
            }
        }
    )*};
}

macro_rules! vectors {
    ($($type:ty: $name:literal),*) => {$(
        impl Words for $type {
            fn wgsl_type() -> &'static str {
                $name
            }

            fn from_words(words: &mut dyn Iterator<Item = String>) -> String {
                format!("{}({})", $name, Vec::from_iter((0..Self::WORDS).map(|_| f32::from_words(words))).join(", "))
            }

            fn to_words(value: &str) -> Vec<String> {
                (0..Self::WORDS).flat_map(|index| f32::to_words(&format!("{value}[{index}]"))).collect()
            }
        }
    )*};
}

scalars!(u32, i32, f32);
vectors!([f32; 2]: "vec2f", Vec3: "vec3f", [f32; 4]: "vec4f");

/// `BodyParameters` becomes `body_parameters`.
pub fn snake_case(name: &str) -> String {
    let parted = name.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter]));
    String::from_iter(parted.skip(1)).to_lowercase()
}

/// For `Thing`: `THING_ROWS`; `unpack_thing` and `pack_thing`, between it and an array of rows; and `load_thing` and
/// `store_thing`, at a row of the parameter arena. Compilers drop the loads of rows whose fields are not used.
pub fn accessors<T: Words>() -> String {
    let (name, count) = (T::wgsl_type(), T::ROWS);
    let (own, rows) = (snake_case(name), format!("array<vec4u, {count}>"));
    let unpacked = T::from_words(&mut (0..T::WORDS).map(|word| format!("rows[{}][{}]", word / 4, word % 4)));
    let packed = Vec::from_iter(T::to_words("own").chunks(4).map(|row| format!("vec4u({})", row.join(", "))));
    let loads = Vec::from_iter((0..count).map(|row| format!("package::common::arena::load_table_bits(at + {row}u)")));
    let stores = (0..count).map(|row| format!("package::common::arena::store_table_bits(at + {row}u, rows[{row}]);"));
    let (packed, loads, stores) = (packed.join(", "), loads.join(", "), String::from_iter(stores));
    format!(
        "const {}_ROWS = {count}u;
        fn unpack_{own}(rows: {rows}) -> {name} {{ return {unpacked}; }}
        fn pack_{own}(own: {name}) -> {rows} {{ return {rows}({packed}); }}
        fn load_{own}(at: u32) -> {name} {{ return unpack_{own}({rows}({loads})); }}
        fn store_{own}(at: u32, own: {name}) {{ let rows = pack_{own}(own); {stores} }}\n",
        own.to_uppercase()
    )
}

/// In WGSL, each field `part` of `Thing` also has the number of its first word, `THING_PART`. A struct that fills whole
/// rows has [`accessors`].
macro_rules! structs {
    ($($(#[$doc:meta])* pub struct $name:ident in $module:literal {
        $($(#[$field_doc:meta])* $field:ident: $type:ty,)*
    })*) => {
        use super::Words;

        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name {
                $($(#[$field_doc])* pub $field: $type,)*
            }

            impl Words for $name {
                fn wgsl_type() -> &'static str {
                    stringify!($name)
                }

                fn from_words(words: &mut dyn Iterator<Item = String>) -> String {
                    format!("{}({})", Self::wgsl_type(), [$(<$type>::from_words(words)),*].join(", "))
                }

                fn to_words(value: &str) -> Vec<String> {
                    [$(<$type>::to_words(&format!("{value}.{}", stringify!($field)))),*].concat()
                }
            }
        )*

        pub(super) fn wgsl_for(module: &str) -> String {
            let mut text = String::new();
            $(if module == $module {
                let name = stringify!($name);
                let fields = [$((stringify!($field), <$type>::wgsl_type(), std::mem::offset_of!($name, $field) / 4)),*];
                let members = fields.map(|(field, kind, _)| format!("{field}: {kind}"));
                text += &format!("struct {name} {{ {} }}\n", members.join(", "));
                for (field, _, word) in fields {
                    let constant = format!("{}_{field}", super::declare::snake_case(name)).to_uppercase();
                    text += &format!("const {constant} = {word}u;\n");
                }
                if $name::WORDS.is_multiple_of(4) {
                    text += &super::declare::accessors::<$name>();
                }
            })*
            text
        }
    };
}

/// Each group is a Rust module. Its constants are `u32` or `f32`.
macro_rules! constants {
    ($($(#[$doc:meta])* pub mod $group:ident in $module:literal {
        $($(#[$own_doc:meta])* $name:ident: $type:ident = $value:expr;)*
    })*) => {
        $(
            $(#[$doc])*
            pub mod $group {
                $($(#[$own_doc])* pub const $name: $type = $value;)*
            }
        )*

        pub(super) fn wgsl_for(module: &str) -> String {
            let mut text = String::new();
            $(if module == $module {
                $(text += &format!("const {} = {:?}{};\n", stringify!($name), $group::$name, &stringify!($type)[..1]);)*
            })*
            text
        }
    };
}
