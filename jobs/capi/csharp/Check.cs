using System;

namespace Throng
{
    /// <summary>A call failed. Unless the status says otherwise, it changed nothing.</summary>
    public sealed class ThrongException : Exception
    {
        public ThrongStatus Status { get; }

        internal ThrongException(ThrongStatus status, string message) : base(message) => Status = status;
    }

    /// <summary>What C would take on trust.</summary>
    static unsafe class Check
    {
        public static void Status(ThrongStatus status, ThrongError* error)
        {
            if (status != ThrongStatus.Ok) throw new ThrongException(status, error->Message);
        }

        public static nuint Count(int count) =>
            count >= 0 ? (nuint)count : throw new ArgumentOutOfRangeException(nameof(count), count, "It is negative.");

        public static int Index(int index, int length) =>
            (uint)index < (uint)length ? index : throw new IndexOutOfRangeException();

        public static void SameLength(int length, int wanted, string name)
        {
            if (length != wanted) throw new ArgumentException($"It has {length} elements, not {wanted}.", name);
        }

        public static void Room(int length, ulong least, string name)
        {
            if ((ulong)length < least) throw new ArgumentException($"It has {length} elements, but needs {least}.", name);
        }
    }
}
