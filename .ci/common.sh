# Shared by the scripts in this folder.

step() { echo "== [${SECONDS}s] $*"; }

# Installs those of the named Debian packages that are missing.
need_packages() {
    local missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" > /dev/null
}

# Fails if the static library $2 defines a name that any of the host's libraries, $3 and on, does. $1 is nm.
# Names with a leading underscore belong to the compiler.
expect_no_shadows() {
    local nm=$1 library=$2 ours theirs shadows
    shift 2
    # An archive's index is what a linker searches.
    names() {
        case $1 in
            *.a) "$nm" --print-armap "$1" 2> /dev/null | grep -oP '^\w+(?= in )' ;;
            *) "$nm" --dynamic --defined-only "$1" | grep -oP '^\w+ . \K\w+' ;;
        esac
    }
    ours=$(names "$library" | sort -u)
    theirs=$(for file in "$@"; do names "$file"; done | grep -v '^_' | sort -u)
    grep -qx __udivti3 <<< "$ours" && grep -qx cbrt <<< "$theirs" || { echo "$nm missed some names" >&2; return 1; }
    shadows=$(comm -12 <(echo "$ours") <(echo "$theirs"))
    [ -z "$shadows" ] || { echo "$library shadows the host's" $shadows >&2; return 1; }
}

# Sets `cross_rust` to the oldest supported Rust, which conda-forge has with a standard library for each target.
need_cross_rust() {
    cross_rust=${THRONG_CROSS_TOOLCHAIN:-$PWD/target/cross/rust}
    [ -x "$cross_rust/bin/cargo" ] || micromamba create -q -y -p "$cross_rust" -c conda-forge --no-deps \
        {rust,rust-src,rust-std-{{x86_64,aarch64}-unknown-linux-gnu,wasm32-unknown-unknown,x86_64-pc-windows-msvc}}=1.94
}
