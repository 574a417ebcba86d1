using System;

namespace Throng
{
    /// <summary>The C functions, as throng.h has them.</summary>
    public static unsafe partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR || THRONG_STATIC
        const string Library = "__Internal";
#else
        const string Library = "throng_c";
#endif

        static Native()
        {
            uint version = throng_abi_version();
            if (version != ThrongConstants.AbiVersion)
                throw new NotSupportedException(
                    $"throng_c has ABI version {version}, but these bindings are for {ThrongConstants.AbiVersion}");
        }
    }
}
