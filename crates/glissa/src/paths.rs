//! Files have names of text, and paths need not be text. A byte that is not UTF-8 is named by a private-use character.

use std::borrow::Cow;
use std::path::Path;

use crate::Source;

/// The characters from here to the last one stand for the bytes from 0 to 255.
const FIRST_ESCAPE: u32 = 0x10_ff00;

impl Source {
    /// The name for the file at a path. It is the path itself, if that is Unicode.
    pub fn name_of(path: &Path) -> String {
        let escape = |byte: &u8| char::from_u32(FIRST_ESCAPE + u32::from(*byte));
        let mut name = String::with_capacity(path.as_os_str().len());
        for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
            for character in chunk.valid().chars() {
                match u32::from(character) {
                    ..FIRST_ESCAPE => name.push(character),
                    _ => name.extend(character.encode_utf8(&mut [0; 4]).as_bytes().iter().filter_map(escape)),
                }
            }
            name.extend(chunk.invalid().iter().filter_map(escape));
        }
        name
    }

    /// The path that [`Source::name_of`] gave a name for. Only on Unix can that be one which is not Unicode.
    pub fn path_of(name: &str) -> Cow<'_, Path> {
        #[cfg(unix)]
        if !name.is_ascii() {
            let mut bytes = Vec::new();
            for character in name.chars() {
                match u32::from(character).checked_sub(FIRST_ESCAPE) {
                    Some(byte) => bytes.push(byte as u8),
                    None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                }
            }
            return Cow::Owned(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into());
        }
        Path::new(name).into()
    }
}
