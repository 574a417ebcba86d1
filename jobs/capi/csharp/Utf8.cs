using System;
using System.Text;

namespace Throng
{
    static unsafe class Utf8
    {
        /// <summary>In characters. Names are encoded on the stack.</summary>
        const int LongestName = 1024;

        /// <summary>The bytes that <see cref="Encode"/> needs.</summary>
        public static int Room(string name)
        {
            if (name == null) return 0;
            if (name.Length > LongestName || name.IndexOf('\0') >= 0)
                throw new ArgumentException($"A name has at most {LongestName} characters, and no NUL.");
            return Encoding.UTF8.GetByteCount(name) + 1;
        }

        public static byte* Encode(string name, byte* room)
        {
            if (name == null) return null;
            room[Encoding.UTF8.GetBytes(name.AsSpan(), new Span<byte>(room, Room(name)))] = 0;
            return room;
        }

        public static string Decode(byte* text, int capacity)
        {
            int length = new ReadOnlySpan<byte>(text, capacity).IndexOf((byte)0);
            return Encoding.UTF8.GetString(text, length < 0 ? capacity : length);
        }
    }

    public unsafe partial struct ThrongText
    {
        /// <summary>The UTF-8, without a copy.</summary>
        public readonly ReadOnlySpan<byte> AsSpan() => new ReadOnlySpan<byte>(Chars, checked((int)Length));

        public override readonly string ToString() => Encoding.UTF8.GetString(AsSpan());
    }
}
