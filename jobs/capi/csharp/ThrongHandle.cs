using System;
using System.Threading;

namespace Throng
{
    /// <summary>Something that the library made. It has no finalizer: dispose it.</summary>
    public abstract class ThrongHandle : IDisposable
    {
        const int Changing = -1;
        const int Disposed = -2;

        /// <summary>How many calls are reading it, or one of the states above.</summary>
        int state;

        /// <summary>For <see cref="Native"/>, whose calls nothing guards.</summary>
        public IntPtr Pointer { get; private set; }

        private protected ThrongHandle(IntPtr pointer) => Pointer = pointer;

        private protected abstract void Destroy(IntPtr pointer);

        /// <summary>Frees what had to outlive the library's object.</summary>
        private protected virtual void Release() { }

        public void Dispose()
        {
            int was = Interlocked.CompareExchange(ref state, Disposed, 0);
            if (was == Disposed) return;
            if (was != 0) throw InUse();
            Destroy(Pointer);
            Pointer = IntPtr.Zero;
            Release();
        }

        internal void Enter(bool changes)
        {
            while (true)
            {
                int was = Volatile.Read(ref state);
                if (was == Disposed) throw new ObjectDisposedException(GetType().Name);
                if (was == Changing || changes && was != 0) throw InUse();
                if (Interlocked.CompareExchange(ref state, changes ? Changing : was + 1, was) == was) return;
            }
        }

        internal void Leave(bool changes) => Interlocked.Add(ref state, changes ? 1 : -1);

        Exception InUse() =>
            new InvalidOperationException($"The {GetType().Name} is in use by another thread, or is running this callback.");
    }

    /// <summary>Holds a handle for one call: many may read it at once, or one may change it.</summary>
    readonly struct Lease : IDisposable
    {
        readonly ThrongHandle handle;
        readonly bool changes;

        Lease(ThrongHandle handle, bool changes)
        {
            this.handle = handle ?? throw new ArgumentNullException(nameof(handle));
            this.changes = changes;
            handle.Enter(changes);
        }

        public static Lease ToRead(ThrongHandle handle) => new Lease(handle, false);

        public static Lease ToWrite(ThrongHandle handle) => new Lease(handle, true);

        public IntPtr Pointer => handle.Pointer;

        public void Dispose() => handle?.Leave(changes);
    }
}
