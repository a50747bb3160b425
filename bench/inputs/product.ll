; ModuleID = 'mesa-shader'
source_filename = "mesa-shader"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-mesa-mesa3d"

@compute_lds = external addrspace(3) global [512 x i8], align 65536

define amdgpu_cs void @main(ptr addrspace(6) inreg noalias align 4 dereferenceable(18446744073709551615) %0, i32 inreg %1, i32 inreg %2, i32 inreg %3, i32 inreg %4, i32 inreg %5, <3 x i32> %6) #0 {
main_body:
  %7 = uitofp i32 %2 to float
  %8 = call float @llvm.amdgcn.rcp.f32(float %7) #7
  %9 = fmul float %8, 0x41EFFFFFC0000000
  %10 = fptoui float %9 to i32
  %11 = mul i32 %10, %2
  %12 = sub i32 0, %11
  %13 = zext i32 %10 to i64
  %14 = zext i32 %12 to i64
  %15 = mul nuw i64 %13, %14
  %16 = lshr i64 %15, 32
  %17 = trunc i64 %16 to i32
  %18 = add i32 %10, %17
  %19 = zext i32 %5 to i64
  %20 = zext i32 %18 to i64
  %21 = mul nuw i64 %19, %20
  %22 = lshr i64 %21, 32
  %23 = trunc i64 %22 to i32
  %24 = mul i32 %23, %2
  %25 = sub i32 %5, %24
  %.not = icmp ult i32 %25, %2
  %26 = select i1 %.not, i32 0, i32 %2
  %27 = sub i32 %25, %26
  %.not2 = icmp ult i32 %27, %2
  %28 = select i1 %.not2, i32 0, i32 %2
  %29 = sub i32 %27, %28
  %not..not = xor i1 %.not, true
  %30 = zext i1 %not..not to i32
  %31 = add i32 %23, %30
  %not..not2 = xor i1 %.not2, true
  %32 = zext i1 %not..not2 to i32
  %33 = add i32 %31, %32
  %34 = extractelement <3 x i32> %6, i64 0
  %35 = mul i32 %33, %3
  %36 = shl i32 %29, 1
  %37 = mul i32 %36, %1
  %38 = ptrtoint ptr addrspace(6) %0 to i32
  %39 = insertelement <2 x i32> <i32 poison, i32 -32768>, i32 %38, i64 0
  %40 = bitcast <2 x i32> %39 to i64
  %41 = inttoptr i64 %40 to ptr addrspace(4)
  %42 = getelementptr i8, ptr addrspace(4) %41, i64 16
  %43 = or i32 %36, 1
  %44 = mul i32 %43, %1
  br label %loop1

loop1:                                            ; preds = %endif2, %main_body
  %45 = phi float [ 0.000000e+00, %main_body ], [ %184, %endif2 ]
  %46 = phi float [ 0.000000e+00, %main_body ], [ %123, %endif2 ]
  %47 = phi i32 [ %34, %main_body ], [ %185, %endif2 ]
  %.not3 = icmp ult i32 %47, %1
  br i1 %.not3, label %endif2, label %endloop1

endif2:                                           ; preds = %loop1
  %48 = add i32 %35, %47
  %49 = add i32 %37, %47
  %50 = shl i32 %49, 3
  %51 = load <4 x i32>, ptr addrspace(4) %41, align 16, !invariant.load !0
  %52 = call <2 x float> @llvm.amdgcn.raw.buffer.load.v2f32(<4 x i32> %51, i32 %50, i32 0, i32 0) #7
  %53 = bitcast <2 x float> %52 to <2 x i32>
  %54 = extractelement <2 x i32> %53, i64 0
  %55 = extractelement <2 x i32> %53, i64 1
  %56 = trunc i32 %55 to i16
  %57 = bitcast i16 %56 to half
  %58 = fpext half %57 to float
  %59 = lshr i32 %55, 16
  %60 = trunc i32 %59 to i16
  %61 = bitcast i16 %60 to half
  %62 = fpext half %61 to float
  %63 = lshr i32 %54, 4
  %64 = lshr i32 %54, 8
  %65 = lshr i32 %54, 12
  %66 = and i32 %54, 15
  %67 = and i32 %63, 15
  %68 = and i32 %64, 15
  %69 = and i32 %65, 15
  %70 = uitofp i32 %66 to float
  %71 = uitofp i32 %67 to float
  %72 = uitofp i32 %68 to float
  %73 = uitofp i32 %69 to float
  %74 = fadd float %70, -8.000000e+00
  %75 = fadd float %71, -8.000000e+00
  %76 = fadd float %72, -8.000000e+00
  %77 = fadd float %73, -8.000000e+00
  %78 = shl i32 %48, 5
  %79 = load <4 x i32>, ptr addrspace(4) %42, align 16, !invariant.load !0
  %80 = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %79, i32 %78, i32 0, i32 0) #7
  %81 = extractelement <4 x float> %80, i64 3
  %82 = fmul float %77, %81
  %83 = extractelement <4 x float> %80, i64 2
  %84 = fmul float %76, %83
  %85 = fadd float %82, %84
  %86 = extractelement <4 x float> %80, i64 1
  %87 = fmul float %75, %86
  %88 = fadd float %85, %87
  %89 = extractelement <4 x float> %80, i64 0
  %90 = fmul float %74, %89
  %91 = fadd float %88, %90
  %92 = lshr i32 %54, 16
  %93 = lshr i32 %54, 20
  %94 = lshr i32 %54, 24
  %95 = lshr i32 %54, 28
  %96 = and i32 %92, 15
  %97 = and i32 %93, 15
  %98 = and i32 %94, 15
  %99 = uitofp i32 %96 to float
  %100 = uitofp i32 %97 to float
  %101 = uitofp i32 %98 to float
  %102 = uitofp i32 %95 to float
  %103 = fadd float %99, -8.000000e+00
  %104 = fadd float %100, -8.000000e+00
  %105 = fadd float %101, -8.000000e+00
  %106 = fadd float %102, -8.000000e+00
  %107 = or i32 %78, 16
  %108 = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %79, i32 %107, i32 0, i32 0) #7
  %109 = extractelement <4 x float> %108, i64 3
  %110 = fmul float %106, %109
  %111 = extractelement <4 x float> %108, i64 2
  %112 = fmul float %105, %111
  %113 = fadd float %110, %112
  %114 = extractelement <4 x float> %108, i64 1
  %115 = fmul float %104, %114
  %116 = fadd float %113, %115
  %117 = extractelement <4 x float> %108, i64 0
  %118 = fmul float %103, %117
  %119 = fadd float %116, %118
  %120 = fadd float %91, %119
  %121 = fmul float %120, %58
  %122 = fadd float %121, %62
  %123 = fadd float %46, %122
  %124 = add i32 %44, %47
  %125 = shl i32 %124, 3
  %126 = call <2 x float> @llvm.amdgcn.raw.buffer.load.v2f32(<4 x i32> %51, i32 %125, i32 0, i32 0) #7
  %127 = bitcast <2 x float> %126 to <2 x i32>
  %128 = extractelement <2 x i32> %127, i64 0
  %129 = extractelement <2 x i32> %127, i64 1
  %130 = trunc i32 %129 to i16
  %131 = bitcast i16 %130 to half
  %132 = fpext half %131 to float
  %133 = lshr i32 %129, 16
  %134 = trunc i32 %133 to i16
  %135 = bitcast i16 %134 to half
  %136 = fpext half %135 to float
  %137 = lshr i32 %128, 4
  %138 = lshr i32 %128, 8
  %139 = lshr i32 %128, 12
  %140 = and i32 %128, 15
  %141 = and i32 %137, 15
  %142 = and i32 %138, 15
  %143 = and i32 %139, 15
  %144 = uitofp i32 %140 to float
  %145 = uitofp i32 %141 to float
  %146 = uitofp i32 %142 to float
  %147 = uitofp i32 %143 to float
  %148 = fadd float %144, -8.000000e+00
  %149 = fadd float %145, -8.000000e+00
  %150 = fadd float %146, -8.000000e+00
  %151 = fadd float %147, -8.000000e+00
  %152 = fmul float %151, %81
  %153 = fmul float %150, %83
  %154 = fadd float %152, %153
  %155 = fmul float %149, %86
  %156 = fadd float %154, %155
  %157 = fmul float %148, %89
  %158 = fadd float %156, %157
  %159 = lshr i32 %128, 16
  %160 = lshr i32 %128, 20
  %161 = lshr i32 %128, 24
  %162 = lshr i32 %128, 28
  %163 = and i32 %159, 15
  %164 = and i32 %160, 15
  %165 = and i32 %161, 15
  %166 = uitofp i32 %163 to float
  %167 = uitofp i32 %164 to float
  %168 = uitofp i32 %165 to float
  %169 = uitofp i32 %162 to float
  %170 = fadd float %166, -8.000000e+00
  %171 = fadd float %167, -8.000000e+00
  %172 = fadd float %168, -8.000000e+00
  %173 = fadd float %169, -8.000000e+00
  %174 = fmul float %173, %109
  %175 = fmul float %172, %111
  %176 = fadd float %174, %175
  %177 = fmul float %171, %114
  %178 = fadd float %176, %177
  %179 = fmul float %170, %117
  %180 = fadd float %178, %179
  %181 = fadd float %158, %180
  %182 = fmul float %181, %132
  %183 = fadd float %182, %136
  %184 = fadd float %45, %183
  %185 = add i32 %47, 64
  br label %loop1

endloop1:                                         ; preds = %loop1
  %186 = shl i32 %34, 3
  %187 = getelementptr i8, ptr addrspace(3) @compute_lds, i32 %186
  store float %46, ptr addrspace(3) %187, align 8
  %188 = getelementptr i32, ptr addrspace(3) %187, i32 1
  store float %45, ptr addrspace(3) %188, align 4
  br label %loop6

loop6:                                            ; preds = %endif10, %endloop1
  %189 = phi i32 [ 32, %endloop1 ], [ %202, %endif10 ]
  %190 = icmp eq i32 %189, 0
  br i1 %190, label %endloop6, label %endif7

endif7:                                           ; preds = %loop6
  call void @llvm.amdgcn.s.waitcnt(i32 49279) #8
  call void @llvm.amdgcn.s.barrier() #9
  %191 = icmp ult i32 %34, %189
  br i1 %191, label %if10, label %endif10

if10:                                             ; preds = %endif7
  %192 = add i32 %34, %189
  %193 = shl i32 %192, 3
  %194 = getelementptr i8, ptr addrspace(3) @compute_lds, i32 %193
  %195 = load float, ptr addrspace(3) %194, align 8
  %196 = getelementptr i32, ptr addrspace(3) %194, i32 1
  %197 = load float, ptr addrspace(3) %196, align 4
  %198 = load float, ptr addrspace(3) %187, align 8
  %199 = load float, ptr addrspace(3) %188, align 4
  %200 = fadd float %198, %195
  %201 = fadd float %199, %197
  store float %200, ptr addrspace(3) %187, align 8
  store float %201, ptr addrspace(3) %188, align 4
  br label %endif10

endif10:                                          ; preds = %endif7, %if10
  %202 = lshr i32 %189, 1
  br label %loop6

endloop6:                                         ; preds = %loop6
  %203 = icmp eq i32 %34, 0
  br i1 %203, label %if14, label %endif14

if14:                                             ; preds = %endloop6
  %204 = mul i32 %33, %2
  %205 = add i32 %204, %29
  %206 = load float, ptr addrspace(3) @compute_lds, align 65536
  %207 = load float, ptr addrspace(3) getelementptr inbounds ([512 x i8], ptr addrspace(3) @compute_lds, i32 0, i32 4), align 4
  %208 = bitcast i32 %4 to float
  %209 = fmul float %206, %208
  %210 = fmul float %207, %208
  %211 = call float @llvm.maxnum.f32(float %206, float %209) #7
  %212 = call float @llvm.maxnum.f32(float %207, float %210) #7
  %213 = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %211, float %212) #7
  %214 = shl i32 %205, 2
  %215 = getelementptr i8, ptr addrspace(4) %41, i64 32, !amdgpu.uniform !0
  %216 = load <4 x i32>, ptr addrspace(4) %215, align 16, !invariant.load !0
  %217 = bitcast <2 x half> %213 to float
  call void @llvm.amdgcn.raw.buffer.store.f32(float %217, <4 x i32> %216, i32 %214, i32 0, i32 1) #10
  br label %endif14

endif14:                                          ; preds = %endloop6, %if14
  ret void
}

; Function Attrs: nounwind readnone speculatable willreturn
declare align 4 ptr addrspace(4) @llvm.amdgcn.implicit.buffer.ptr() #1

; Function Attrs: nounwind readnone speculatable willreturn
declare float @llvm.amdgcn.rcp.f32(float) #1

; Function Attrs: nounwind readonly willreturn
declare <2 x float> @llvm.amdgcn.raw.buffer.load.v2f32(<4 x i32>, i32, i32, i32 immarg) #2

; Function Attrs: nounwind readonly willreturn
declare <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32>, i32, i32, i32 immarg) #2

; Function Attrs: nounwind willreturn
declare void @llvm.amdgcn.s.waitcnt(i32 immarg) #3

; Function Attrs: convergent nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare float @llvm.maxnum.f32(float, float) #5

; Function Attrs: nounwind readnone speculatable willreturn
declare <2 x half> @llvm.amdgcn.cvt.pkrtz(float, float) #1

; Function Attrs: nounwind willreturn writeonly
declare void @llvm.amdgcn.raw.buffer.store.f32(float, <4 x i32>, i32, i32, i32 immarg) #6

attributes #0 = { "amdgpu-32bit-address-high-bits"="0xffff8000" "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+DumpCode,-promote-alloca" }
attributes #1 = { nounwind readnone speculatable willreturn }
attributes #2 = { nounwind readonly willreturn }
attributes #3 = { nounwind willreturn }
attributes #4 = { convergent nounwind willreturn }
attributes #5 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #6 = { nounwind willreturn writeonly }
attributes #7 = { nounwind readnone }
attributes #8 = { nounwind }
attributes #9 = { convergent nounwind }
attributes #10 = { inaccessiblememonly nounwind }

!0 = !{}
