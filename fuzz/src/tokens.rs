//! Changes source a token at a time, which gets past the parser far more often than changing bytes does.

const WORDS: &str = "int uint float half double bool void int64_t uint8_t float2 int3 uint4 float2x2 int2x3 bool2 \
    in out inout const static uniform groupshared no_diff let var this This none true 0 1 -1 3 1.5 4294967295u {} [] [2] \
    + - * / % << & | && ! ~ == < = += ++ ? . , return break continue discard defer Texture2D SamplerState \
    RWStructuredBuffer ConstantBuffer ParameterBlock Optional Ptr [mutating] [Differentiable] [ForceInline] [ForceUnroll]";

fn class(byte: u8) -> u8 {
    u8::from(byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn mutate(source: &[u8], seed: u32) -> Vec<u8> {
    let mut state = u64::from(seed);
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit.max(1)
    };
    let mut tokens: Vec<&[u8]> = source.chunk_by(|&left, &right| class(left) & class(right) == 1).collect();
    let solid: Vec<usize> = (0..tokens.len()).filter(|&at| !tokens[at][0].is_ascii_whitespace()).collect();
    let Some(&at) = solid.get(below(solid.len())) else { return source.into() };
    let alike: Vec<usize> = solid.iter().copied().filter(|&it| class(tokens[it][0]) == class(tokens[at][0])).collect();
    let (other, words) = (alike[below(alike.len())], WORDS.split_whitespace().collect::<Vec<_>>());
    let line = |at: usize| {
        let is_break = |token: &&[u8]| token == b"\n";
        tokens[..at].iter().rposition(is_break).unwrap_or(0)
            ..tokens[at..].iter().position(is_break).map_or(at, |end| at + end)
    };
    let (own_line, other_line, word) = (line(at), line(other), words[below(words.len())].as_bytes());
    match below(8) {
        0..3 => tokens[at] = tokens[other],
        3 | 4 => tokens[at] = word,
        5 => _ = tokens.splice(at..at, [word, b" "]),
        6 => _ = tokens.drain(own_line),
        _ => _ = tokens.splice(own_line.start..own_line.start, tokens[other_line].to_vec()),
    }
    tokens.concat()
}
