// IL2CPP can hand C only a static method with [MonoPInvokeCallback]. So each callback is one of those, and finds its
// object through a GCHandle in the context pointer.
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Throng
{
    /// <summary>IL2CPP and Mono know this attribute by its name alone.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    /// <summary>Keeps an object alive, and gives C a pointer to it.</summary>
    readonly struct CallbackContext : IDisposable
    {
        public readonly IntPtr Pointer;

        public CallbackContext(object target) => Pointer = target == null ? IntPtr.Zero : (IntPtr)GCHandle.Alloc(target);

        public static T Target<T>(IntPtr pointer) => (T)GCHandle.FromIntPtr(pointer).Target;

        public void Dispose()
        {
            if (Pointer != IntPtr.Zero) GCHandle.FromIntPtr(Pointer).Free();
        }
    }

    /// <summary>A static method as a C function. Keep this in a static field, so that the delegate lives on.</summary>
    sealed class Callback<T> where T : Delegate
    {
        public readonly T Method;
        public readonly IntPtr Pointer;

        public Callback(T method)
        {
            Method = method;
            Pointer = Marshal.GetFunctionPointerForDelegate(method);
        }
    }

    /// <summary>An exception cannot cross native frames, so the first waits here until the call has returned.</summary>
    sealed class Faults
    {
        Exception first;

        public void Keep(Exception fault) => Interlocked.CompareExchange(ref first, fault, null);

        Exception Take() => Volatile.Read(ref first) == null ? null : Interlocked.Exchange(ref first, null);

        /// <summary>Throws the first that they hold. All are emptied, so that none is left for a later call.</summary>
        public static void Rethrow(Faults a, Faults b = null, Faults c = null)
        {
            Exception fromA = a?.Take(), fromB = b?.Take(), fromC = c?.Take();
            if ((fromA ?? fromB ?? fromC) is Exception fault) ExceptionDispatchInfo.Throw(fault);
        }
    }
}
