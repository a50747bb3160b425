; ModuleID = 'mesa-shader'
source_filename = "mesa-shader"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(6) inreg noalias align 4 dereferenceable(18446744073709551615) %0, i32 inreg %1, <2 x i32> %2, <2 x i32> %3, <2 x i32> %4, <3 x i32> %5, <2 x i32> %6, <2 x i32> %7, <2 x i32> %8, float %9, float %10, float %11, float %12, float %13, i32 %14, i32 %15, i32 %16, i32 %17) #0 {
main_body:
  %18 = ptrtoint ptr addrspace(6) %0 to i32
  %19 = insertelement <2 x i32> <i32 poison, i32 -32768>, i32 %18, i64 0
  %20 = bitcast <2 x i32> %19 to i64
  %21 = inttoptr i64 %20 to ptr addrspace(4)
  %22 = load <8 x i32>, ptr addrspace(4) %21, align 32, !invariant.load !0
  %23 = getelementptr i8, ptr addrspace(4) %21, i64 80, !amdgpu.uniform !0
  %24 = load <4 x i32>, ptr addrspace(4) %23, align 16, !invariant.load !0
  %25 = bitcast <2 x i32> %3 to <2 x float>
  %26 = extractelement <2 x float> %25, i64 0
  %27 = extractelement <2 x float> %25, i64 1
  %28 = call float @llvm.amdgcn.interp.p1(float %26, i32 3, i32 1, i32 %1) #8
  %29 = call float @llvm.amdgcn.interp.p2(float %28, float %27, i32 3, i32 1, i32 %1) #8
  %30 = call float @llvm.amdgcn.interp.p1(float %26, i32 2, i32 1, i32 %1) #8
  %31 = call float @llvm.amdgcn.interp.p2(float %30, float %27, i32 2, i32 1, i32 %1) #8
  %32 = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %31, float %29, <8 x i32> %22, <4 x i32> %24, i1 false, i32 0, i32 0) #9
  %33 = call float @llvm.amdgcn.interp.p1(float %26, i32 0, i32 2, i32 %1) #8
  %34 = call float @llvm.amdgcn.interp.p2(float %33, float %27, i32 0, i32 2, i32 %1) #8
  %35 = extractelement <4 x float> %32, i64 0
  %36 = fmul float %35, %34
  %37 = call float @llvm.amdgcn.interp.p1(float %26, i32 1, i32 2, i32 %1) #8
  %38 = call float @llvm.amdgcn.interp.p2(float %37, float %27, i32 1, i32 2, i32 %1) #8
  %39 = extractelement <4 x float> %32, i64 1
  %40 = fmul float %39, %38
  %41 = call float @llvm.amdgcn.interp.p1(float %26, i32 2, i32 2, i32 %1) #8
  %42 = call float @llvm.amdgcn.interp.p2(float %41, float %27, i32 2, i32 2, i32 %1) #8
  %43 = extractelement <4 x float> %32, i64 2
  %44 = fmul float %43, %42
  %45 = call float @llvm.amdgcn.interp.p1(float %26, i32 3, i32 2, i32 %1) #8
  %46 = call float @llvm.amdgcn.interp.p2(float %45, float %27, i32 3, i32 2, i32 %1) #8
  %47 = extractelement <4 x float> %32, i64 3
  %48 = fmul float %47, %46
  %49 = call float @llvm.amdgcn.interp.p1(float %26, i32 1, i32 1, i32 %1) #8
  %50 = call float @llvm.amdgcn.interp.p2(float %49, float %27, i32 1, i32 1, i32 %1) #8
  %51 = fmul float %50, %50
  %52 = call float @llvm.amdgcn.interp.p1(float %26, i32 0, i32 1, i32 %1) #8
  %53 = call float @llvm.amdgcn.interp.p2(float %52, float %27, i32 0, i32 1, i32 %1) #8
  %54 = fmul float %53, %53
  %55 = fadd float %51, %54
  %56 = call float @llvm.amdgcn.interp.p1(float %26, i32 3, i32 0, i32 %1) #8
  %57 = call float @llvm.amdgcn.interp.p2(float %56, float %27, i32 3, i32 0, i32 %1) #8
  %58 = fmul float %57, %57
  %59 = fadd float %55, %58
  %60 = call float @llvm.amdgcn.rsq.f32(float %59) #8
  %61 = fmul float %57, %60
  %62 = fmul float %53, %60
  %63 = fmul float %50, %60
  %64 = getelementptr i8, ptr addrspace(4) %21, i64 288, !amdgpu.uniform !0
  %65 = load <4 x i32>, ptr addrspace(4) %64, align 16, !invariant.load !0
  %66 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 80, i32 0) #8
  %67 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 84, i32 0) #8
  %68 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 88, i32 0) #8
  %69 = call float @llvm.amdgcn.interp.p1(float %26, i32 0, i32 0, i32 %1) #8
  %70 = call float @llvm.amdgcn.interp.p2(float %69, float %27, i32 0, i32 0, i32 %1) #8
  %71 = fsub float %66, %70
  %72 = call float @llvm.amdgcn.interp.p1(float %26, i32 1, i32 0, i32 %1) #8
  %73 = call float @llvm.amdgcn.interp.p2(float %72, float %27, i32 1, i32 0, i32 %1) #8
  %74 = fsub float %67, %73
  %75 = call float @llvm.amdgcn.interp.p1(float %26, i32 2, i32 0, i32 %1) #8
  %76 = call float @llvm.amdgcn.interp.p2(float %75, float %27, i32 2, i32 0, i32 %1) #8
  %77 = fsub float %68, %76
  %78 = fmul float %77, %77
  %79 = fmul float %74, %74
  %80 = fadd float %78, %79
  %81 = fmul float %71, %71
  %82 = fadd float %80, %81
  %83 = call float @llvm.amdgcn.rsq.f32(float %82) #8
  %84 = fmul float %71, %83
  %85 = fmul float %74, %83
  %86 = fmul float %77, %83
  %87 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 100, i32 0) #8
  %88 = bitcast float %87 to i32
  %89 = and i32 %88, 1
  %.not = icmp eq i32 %89, 0
  br i1 %.not, label %endif1, label %if1

if1:                                              ; preds = %main_body
  %90 = bitcast float %76 to i32
  %91 = bitcast float %73 to i32
  %92 = bitcast float %70 to i32
  %93 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %92, i32 %92, i32 0, i32 15, i32 15, i1 false) #9
  %94 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %92, i32 %92, i32 85, i32 15, i32 15, i1 false) #9
  %95 = bitcast i32 %93 to float
  %96 = bitcast i32 %94 to float
  %97 = fsub float %96, %95
  %98 = call float @llvm.amdgcn.wqm.f32(float %97) #6
  %99 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %91, i32 %91, i32 0, i32 15, i32 15, i1 false) #9
  %100 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %91, i32 %91, i32 85, i32 15, i32 15, i1 false) #9
  %101 = bitcast i32 %99 to float
  %102 = bitcast i32 %100 to float
  %103 = fsub float %102, %101
  %104 = call float @llvm.amdgcn.wqm.f32(float %103) #6
  %105 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %90, i32 %90, i32 0, i32 15, i32 15, i1 false) #9
  %106 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %90, i32 %90, i32 85, i32 15, i32 15, i1 false) #9
  %107 = bitcast i32 %105 to float
  %108 = bitcast i32 %106 to float
  %109 = fsub float %108, %107
  %110 = call float @llvm.amdgcn.wqm.f32(float %109) #6
  %111 = fmul float %110, %110
  %112 = fmul float %104, %104
  %113 = fadd float %111, %112
  %114 = fmul float %98, %98
  %115 = fadd float %113, %114
  %116 = call float @llvm.amdgcn.rsq.f32(float %115) #8
  %117 = fmul float %98, %116
  %118 = fmul float %104, %116
  %119 = fmul float %110, %116
  %120 = getelementptr i8, ptr addrspace(4) %21, i64 96, !amdgpu.uniform !0
  %121 = load <8 x i32>, ptr addrspace(4) %120, align 32, !invariant.load !0
  %122 = getelementptr i8, ptr addrspace(4) %21, i64 176, !amdgpu.uniform !0
  %123 = load <4 x i32>, ptr addrspace(4) %122, align 16, !invariant.load !0
  %124 = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %31, float %29, <8 x i32> %121, <4 x i32> %123, i1 false, i32 0, i32 0) #9
  %125 = extractelement <4 x float> %124, i64 0
  %126 = fmul float %125, 2.000000e+00
  %127 = extractelement <4 x float> %124, i64 1
  %128 = fmul float %127, 2.000000e+00
  %129 = extractelement <4 x float> %124, i64 2
  %130 = fmul float %129, 2.000000e+00
  %131 = fadd float %126, -1.000000e+00
  %132 = fadd float %128, -1.000000e+00
  %133 = fadd float %130, -1.000000e+00
  %134 = fmul float %63, %118
  %135 = fmul float %61, %119
  %136 = fmul float %62, %117
  %137 = fmul float %62, %119
  %138 = fsub float %137, %134
  %139 = fmul float %63, %117
  %140 = fsub float %139, %135
  %141 = fmul float %61, %118
  %142 = fsub float %141, %136
  %143 = fmul float %61, %133
  %144 = fmul float %62, %133
  %145 = fmul float %63, %133
  %146 = fmul float %138, %132
  %147 = fadd float %146, %143
  %148 = fmul float %140, %132
  %149 = fadd float %148, %144
  %150 = fmul float %142, %132
  %151 = fadd float %150, %145
  %152 = fmul float %117, %131
  %153 = fadd float %152, %147
  %154 = fmul float %118, %131
  %155 = fadd float %154, %149
  %156 = fmul float %119, %131
  %157 = fadd float %156, %151
  %158 = fmul float %157, %157
  %159 = fmul float %155, %155
  %160 = fadd float %158, %159
  %161 = fmul float %153, %153
  %162 = fadd float %160, %161
  %163 = call float @llvm.amdgcn.rsq.f32(float %162) #8
  %164 = fmul float %153, %163
  %165 = fmul float %155, %163
  %166 = fmul float %157, %163
  br label %endif1

endif1:                                           ; preds = %main_body, %if1
  %.in = phi float [ %164, %if1 ], [ %61, %main_body ]
  %.in20 = phi float [ %165, %if1 ], [ %62, %main_body ]
  %.in21 = phi float [ %166, %if1 ], [ %63, %main_body ]
  %167 = and i32 %88, 2
  %.not22 = icmp eq i32 %167, 0
  br i1 %.not22, label %endif4, label %if4

if4:                                              ; preds = %endif1
  %168 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 32, i32 0) #8
  %169 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 36, i32 0) #8
  %170 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 40, i32 0) #8
  %171 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 44, i32 0) #8
  %172 = fmul float %168, %76
  %173 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 48, i32 0) #8
  %174 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 52, i32 0) #8
  %175 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 56, i32 0) #8
  %176 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 60, i32 0) #8
  %177 = fadd float %172, %173
  %178 = fmul float %169, %76
  %179 = fadd float %178, %174
  %180 = fmul float %170, %76
  %181 = fadd float %180, %175
  %182 = fmul float %171, %76
  %183 = fadd float %182, %176
  %184 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 16, i32 0) #8
  %185 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 20, i32 0) #8
  %186 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 24, i32 0) #8
  %187 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 28, i32 0) #8
  %188 = fmul float %184, %73
  %189 = fadd float %188, %177
  %190 = fmul float %185, %73
  %191 = fadd float %190, %179
  %192 = fmul float %186, %73
  %193 = fadd float %192, %181
  %194 = fmul float %187, %73
  %195 = fadd float %194, %183
  %196 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 0, i32 0) #8
  %197 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 4, i32 0) #8
  %198 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 8, i32 0) #8
  %199 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 12, i32 0) #8
  %200 = fmul float %196, %70
  %201 = fadd float %200, %189
  %202 = fmul float %197, %70
  %203 = fadd float %202, %191
  %204 = fmul float %198, %70
  %205 = fadd float %204, %193
  %206 = fmul float %199, %70
  %207 = fadd float %206, %195
  %208 = call float @llvm.amdgcn.rcp.f32(float %207) #8
  %209 = fmul float %201, %208
  %210 = fmul float %203, %208
  %211 = fmul float %205, %208
  %212 = getelementptr i8, ptr addrspace(4) %21, i64 192, !amdgpu.uniform !0
  %213 = load <8 x i32>, ptr addrspace(4) %212, align 32, !invariant.load !0
  %214 = getelementptr i8, ptr addrspace(4) %21, i64 272, !amdgpu.uniform !0
  %215 = load <4 x i32>, ptr addrspace(4) %214, align 16, !invariant.load !0
  %216 = call <4 x float> @llvm.amdgcn.image.sample.c.2d.v4f32.f32(i32 15, float %211, float %209, float %210, <8 x i32> %213, <4 x i32> %215, i1 false, i32 0, i32 0) #9
  %217 = extractelement <4 x float> %216, i64 0
  %218 = fadd float %209, 0x3F50000000000000
  %219 = call <4 x float> @llvm.amdgcn.image.sample.c.2d.v4f32.f32(i32 15, float %211, float %218, float %210, <8 x i32> %213, <4 x i32> %215, i1 false, i32 0, i32 0) #9
  %220 = extractelement <4 x float> %219, i64 0
  %221 = fadd float %217, %220
  %222 = fadd float %210, 0x3F50000000000000
  %223 = call <4 x float> @llvm.amdgcn.image.sample.c.2d.v4f32.f32(i32 15, float %211, float %209, float %222, <8 x i32> %213, <4 x i32> %215, i1 false, i32 0, i32 0) #9
  %224 = extractelement <4 x float> %223, i64 0
  %225 = fadd float %221, %224
  %226 = call <4 x float> @llvm.amdgcn.image.sample.c.2d.v4f32.f32(i32 15, float %211, float %218, float %222, <8 x i32> %213, <4 x i32> %215, i1 false, i32 0, i32 0) #9
  %227 = extractelement <4 x float> %226, i64 0
  %228 = fadd float %225, %227
  %229 = fmul float %228, 2.500000e-01
  br label %endif4

endif4:                                           ; preds = %endif1, %if4
  %230 = phi float [ %229, %if4 ], [ 1.000000e+00, %endif1 ]
  %231 = fcmp uge float %48, 0x3FB99999A0000000
  call void @llvm.amdgcn.kill(i1 %231) #6
  %232 = fmul float %36, 0x3F9EB851E0000000
  %233 = fmul float %40, 0x3F9EB851E0000000
  %234 = fmul float %44, 0x3F9EB851E0000000
  %235 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 92, i32 0) #8
  %236 = bitcast float %235 to i32
  %237 = icmp sgt i32 %236, 0
  br i1 %237, label %if7, label %endif7

if7:                                              ; preds = %endif4
  %238 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 112, i32 0) #8
  %239 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 116, i32 0) #8
  %240 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 120, i32 0) #8
  %241 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 124, i32 0) #8
  %242 = fsub float %238, %70
  %243 = fsub float %239, %73
  %244 = fsub float %240, %76
  %245 = fmul float %244, %244
  %246 = fmul float %243, %243
  %247 = fadd float %245, %246
  %248 = fmul float %242, %242
  %249 = fadd float %247, %248
  %250 = call float @llvm.sqrt.f32(float %249) #8
  %251 = call float @llvm.amdgcn.rcp.f32(float %241) #8
  %252 = fmul float %250, %251
  %253 = fcmp ule float %252, 1.000000e+00
  br i1 %253, label %if8, label %endif8

if8:                                              ; preds = %if7
  %254 = call float @llvm.amdgcn.rsq.f32(float %249) #8
  %255 = fmul float %242, %254
  %256 = fmul float %243, %254
  %257 = fmul float %244, %254
  %258 = fadd float %255, %84
  %259 = fadd float %256, %85
  %260 = fadd float %257, %86
  %261 = fmul float %260, %260
  %262 = fmul float %259, %259
  %263 = fadd float %261, %262
  %264 = fmul float %258, %258
  %265 = fadd float %263, %264
  %266 = call float @llvm.amdgcn.rsq.f32(float %265) #8
  %267 = fmul float %258, %266
  %268 = fmul float %259, %266
  %269 = fmul float %260, %266
  %270 = fmul float %.in21, %269
  %271 = fmul float %.in20, %268
  %272 = fadd float %270, %271
  %273 = fmul float %.in, %267
  %274 = fadd float %272, %273
  %275 = call float @llvm.maxnum.f32(float %274, float 0.000000e+00) #8
  %276 = fmul float %.in21, %86
  %277 = fmul float %.in20, %85
  %278 = fadd float %276, %277
  %279 = fmul float %.in, %84
  %280 = fadd float %278, %279
  %281 = call float @llvm.maxnum.f32(float %280, float 0.000000e+00) #8
  %282 = fsub float 1.000000e+00, %281
  %283 = call float @llvm.log2.f32(float %282) #8
  %284 = fmul float %283, 5.000000e+00
  %285 = call float @llvm.exp2.f32(float %284) #8
  %286 = fsub float 1.000000e+00, %285
  %287 = fmul float %36, %286
  %288 = fadd float %287, %285
  %289 = fmul float %40, %286
  %290 = fadd float %289, %285
  %291 = fmul float %44, %286
  %292 = fadd float %291, %285
  %293 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %294 = call float @llvm.amdgcn.rcp.f32(float %293) #8
  %295 = fmul float %294, 2.000000e+00
  %296 = call float @llvm.log2.f32(float %275) #8
  %297 = fmul float %296, %295
  %298 = call float @llvm.exp2.f32(float %297) #8
  %299 = fmul float %288, %298
  %300 = fmul float %290, %298
  %301 = fmul float %292, %298
  %302 = fadd float %36, %299
  %303 = fadd float %40, %300
  %304 = fadd float %44, %301
  %305 = fsub float 1.000000e+00, %252
  %306 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %305) #8
  %307 = fmul float %306, -2.000000e+00
  %308 = fadd float %307, 3.000000e+00
  %309 = fmul float %306, %308
  %310 = fmul float %306, %309
  %311 = fmul float %230, %310
  %312 = fmul float %.in21, %257
  %313 = fmul float %.in20, %256
  %314 = fadd float %312, %313
  %315 = fmul float %.in, %255
  %316 = fadd float %314, %315
  %317 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %316) #8
  %318 = fmul float %311, %317
  %319 = fmul float %302, %318
  %320 = fmul float %303, %318
  %321 = fmul float %304, %318
  %322 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 128, i32 0) #8
  %323 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 132, i32 0) #8
  %324 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 136, i32 0) #8
  %325 = fmul float %319, %322
  %326 = fmul float %320, %323
  %327 = fmul float %321, %324
  %328 = fadd float %232, %325
  %329 = fadd float %233, %326
  %330 = fadd float %234, %327
  br label %endif8

endif8:                                           ; preds = %if7, %if8
  %331 = phi float [ %330, %if8 ], [ %234, %if7 ]
  %332 = phi float [ %329, %if8 ], [ %233, %if7 ]
  %333 = phi float [ %328, %if8 ], [ %232, %if7 ]
  %334 = icmp sgt i32 %236, 1
  br i1 %334, label %if11, label %endif7

if11:                                             ; preds = %endif8
  %335 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 144, i32 0) #8
  %336 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 148, i32 0) #8
  %337 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 152, i32 0) #8
  %338 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 156, i32 0) #8
  %339 = fsub float %335, %70
  %340 = fsub float %336, %73
  %341 = fsub float %337, %76
  %342 = fmul float %341, %341
  %343 = fmul float %340, %340
  %344 = fadd float %342, %343
  %345 = fmul float %339, %339
  %346 = fadd float %344, %345
  %347 = call float @llvm.sqrt.f32(float %346) #8
  %348 = call float @llvm.amdgcn.rcp.f32(float %338) #8
  %349 = fmul float %347, %348
  %350 = fcmp ule float %349, 1.000000e+00
  br i1 %350, label %if12, label %endif12

if12:                                             ; preds = %if11
  %351 = call float @llvm.amdgcn.rsq.f32(float %346) #8
  %352 = fmul float %339, %351
  %353 = fmul float %340, %351
  %354 = fmul float %341, %351
  %355 = fadd float %352, %84
  %356 = fadd float %353, %85
  %357 = fadd float %354, %86
  %358 = fmul float %357, %357
  %359 = fmul float %356, %356
  %360 = fadd float %358, %359
  %361 = fmul float %355, %355
  %362 = fadd float %360, %361
  %363 = call float @llvm.amdgcn.rsq.f32(float %362) #8
  %364 = fmul float %355, %363
  %365 = fmul float %356, %363
  %366 = fmul float %357, %363
  %367 = fmul float %.in21, %366
  %368 = fmul float %.in20, %365
  %369 = fadd float %367, %368
  %370 = fmul float %.in, %364
  %371 = fadd float %369, %370
  %372 = call float @llvm.maxnum.f32(float %371, float 0.000000e+00) #8
  %373 = fmul float %.in21, %86
  %374 = fmul float %.in20, %85
  %375 = fadd float %373, %374
  %376 = fmul float %.in, %84
  %377 = fadd float %375, %376
  %378 = call float @llvm.maxnum.f32(float %377, float 0.000000e+00) #8
  %379 = fsub float 1.000000e+00, %378
  %380 = call float @llvm.log2.f32(float %379) #8
  %381 = fmul float %380, 5.000000e+00
  %382 = call float @llvm.exp2.f32(float %381) #8
  %383 = fsub float 1.000000e+00, %382
  %384 = fmul float %36, %383
  %385 = fadd float %384, %382
  %386 = fmul float %40, %383
  %387 = fadd float %386, %382
  %388 = fmul float %44, %383
  %389 = fadd float %388, %382
  %390 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %391 = call float @llvm.amdgcn.rcp.f32(float %390) #8
  %392 = fmul float %391, 2.000000e+00
  %393 = call float @llvm.log2.f32(float %372) #8
  %394 = fmul float %393, %392
  %395 = call float @llvm.exp2.f32(float %394) #8
  %396 = fmul float %385, %395
  %397 = fmul float %387, %395
  %398 = fmul float %389, %395
  %399 = fadd float %36, %396
  %400 = fadd float %40, %397
  %401 = fadd float %44, %398
  %402 = fsub float 1.000000e+00, %349
  %403 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %402) #8
  %404 = fmul float %403, -2.000000e+00
  %405 = fadd float %404, 3.000000e+00
  %406 = fmul float %403, %405
  %407 = fmul float %403, %406
  %408 = fmul float %230, %407
  %409 = fmul float %.in21, %354
  %410 = fmul float %.in20, %353
  %411 = fadd float %409, %410
  %412 = fmul float %.in, %352
  %413 = fadd float %411, %412
  %414 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %413) #8
  %415 = fmul float %408, %414
  %416 = fmul float %399, %415
  %417 = fmul float %400, %415
  %418 = fmul float %401, %415
  %419 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 160, i32 0) #8
  %420 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 164, i32 0) #8
  %421 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 168, i32 0) #8
  %422 = fmul float %416, %419
  %423 = fmul float %417, %420
  %424 = fmul float %418, %421
  %425 = fadd float %333, %422
  %426 = fadd float %332, %423
  %427 = fadd float %331, %424
  br label %endif12

endif12:                                          ; preds = %if11, %if12
  %428 = phi float [ %427, %if12 ], [ %331, %if11 ]
  %429 = phi float [ %426, %if12 ], [ %332, %if11 ]
  %430 = phi float [ %425, %if12 ], [ %333, %if11 ]
  %431 = icmp sgt i32 %236, 2
  br i1 %431, label %if15, label %endif7

if15:                                             ; preds = %endif12
  %432 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 176, i32 0) #8
  %433 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 180, i32 0) #8
  %434 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 184, i32 0) #8
  %435 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 188, i32 0) #8
  %436 = fsub float %432, %70
  %437 = fsub float %433, %73
  %438 = fsub float %434, %76
  %439 = fmul float %438, %438
  %440 = fmul float %437, %437
  %441 = fadd float %439, %440
  %442 = fmul float %436, %436
  %443 = fadd float %441, %442
  %444 = call float @llvm.sqrt.f32(float %443) #8
  %445 = call float @llvm.amdgcn.rcp.f32(float %435) #8
  %446 = fmul float %444, %445
  %447 = fcmp ule float %446, 1.000000e+00
  br i1 %447, label %if16, label %endif16

if16:                                             ; preds = %if15
  %448 = call float @llvm.amdgcn.rsq.f32(float %443) #8
  %449 = fmul float %436, %448
  %450 = fmul float %437, %448
  %451 = fmul float %438, %448
  %452 = fadd float %449, %84
  %453 = fadd float %450, %85
  %454 = fadd float %451, %86
  %455 = fmul float %454, %454
  %456 = fmul float %453, %453
  %457 = fadd float %455, %456
  %458 = fmul float %452, %452
  %459 = fadd float %457, %458
  %460 = call float @llvm.amdgcn.rsq.f32(float %459) #8
  %461 = fmul float %452, %460
  %462 = fmul float %453, %460
  %463 = fmul float %454, %460
  %464 = fmul float %.in21, %463
  %465 = fmul float %.in20, %462
  %466 = fadd float %464, %465
  %467 = fmul float %.in, %461
  %468 = fadd float %466, %467
  %469 = call float @llvm.maxnum.f32(float %468, float 0.000000e+00) #8
  %470 = fmul float %.in21, %86
  %471 = fmul float %.in20, %85
  %472 = fadd float %470, %471
  %473 = fmul float %.in, %84
  %474 = fadd float %472, %473
  %475 = call float @llvm.maxnum.f32(float %474, float 0.000000e+00) #8
  %476 = fsub float 1.000000e+00, %475
  %477 = call float @llvm.log2.f32(float %476) #8
  %478 = fmul float %477, 5.000000e+00
  %479 = call float @llvm.exp2.f32(float %478) #8
  %480 = fsub float 1.000000e+00, %479
  %481 = fmul float %36, %480
  %482 = fadd float %481, %479
  %483 = fmul float %40, %480
  %484 = fadd float %483, %479
  %485 = fmul float %44, %480
  %486 = fadd float %485, %479
  %487 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %488 = call float @llvm.amdgcn.rcp.f32(float %487) #8
  %489 = fmul float %488, 2.000000e+00
  %490 = call float @llvm.log2.f32(float %469) #8
  %491 = fmul float %490, %489
  %492 = call float @llvm.exp2.f32(float %491) #8
  %493 = fmul float %482, %492
  %494 = fmul float %484, %492
  %495 = fmul float %486, %492
  %496 = fadd float %36, %493
  %497 = fadd float %40, %494
  %498 = fadd float %44, %495
  %499 = fsub float 1.000000e+00, %446
  %500 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %499) #8
  %501 = fmul float %500, -2.000000e+00
  %502 = fadd float %501, 3.000000e+00
  %503 = fmul float %500, %502
  %504 = fmul float %500, %503
  %505 = fmul float %230, %504
  %506 = fmul float %.in21, %451
  %507 = fmul float %.in20, %450
  %508 = fadd float %506, %507
  %509 = fmul float %.in, %449
  %510 = fadd float %508, %509
  %511 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %510) #8
  %512 = fmul float %505, %511
  %513 = fmul float %496, %512
  %514 = fmul float %497, %512
  %515 = fmul float %498, %512
  %516 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 192, i32 0) #8
  %517 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 196, i32 0) #8
  %518 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 200, i32 0) #8
  %519 = fmul float %513, %516
  %520 = fmul float %514, %517
  %521 = fmul float %515, %518
  %522 = fadd float %430, %519
  %523 = fadd float %429, %520
  %524 = fadd float %428, %521
  br label %endif16

endif16:                                          ; preds = %if15, %if16
  %525 = phi float [ %524, %if16 ], [ %428, %if15 ]
  %526 = phi float [ %523, %if16 ], [ %429, %if15 ]
  %527 = phi float [ %522, %if16 ], [ %430, %if15 ]
  %528 = icmp sgt i32 %236, 3
  br i1 %528, label %if19, label %endif7

if19:                                             ; preds = %endif16
  %529 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 208, i32 0) #8
  %530 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 212, i32 0) #8
  %531 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 216, i32 0) #8
  %532 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 220, i32 0) #8
  %533 = fsub float %529, %70
  %534 = fsub float %530, %73
  %535 = fsub float %531, %76
  %536 = fmul float %535, %535
  %537 = fmul float %534, %534
  %538 = fadd float %536, %537
  %539 = fmul float %533, %533
  %540 = fadd float %538, %539
  %541 = call float @llvm.sqrt.f32(float %540) #8
  %542 = call float @llvm.amdgcn.rcp.f32(float %532) #8
  %543 = fmul float %541, %542
  %544 = fcmp ule float %543, 1.000000e+00
  br i1 %544, label %if20, label %endif20

if20:                                             ; preds = %if19
  %545 = call float @llvm.amdgcn.rsq.f32(float %540) #8
  %546 = fmul float %533, %545
  %547 = fmul float %534, %545
  %548 = fmul float %535, %545
  %549 = fadd float %546, %84
  %550 = fadd float %547, %85
  %551 = fadd float %548, %86
  %552 = fmul float %551, %551
  %553 = fmul float %550, %550
  %554 = fadd float %552, %553
  %555 = fmul float %549, %549
  %556 = fadd float %554, %555
  %557 = call float @llvm.amdgcn.rsq.f32(float %556) #8
  %558 = fmul float %549, %557
  %559 = fmul float %550, %557
  %560 = fmul float %551, %557
  %561 = fmul float %.in21, %560
  %562 = fmul float %.in20, %559
  %563 = fadd float %561, %562
  %564 = fmul float %.in, %558
  %565 = fadd float %563, %564
  %566 = call float @llvm.maxnum.f32(float %565, float 0.000000e+00) #8
  %567 = fmul float %.in21, %86
  %568 = fmul float %.in20, %85
  %569 = fadd float %567, %568
  %570 = fmul float %.in, %84
  %571 = fadd float %569, %570
  %572 = call float @llvm.maxnum.f32(float %571, float 0.000000e+00) #8
  %573 = fsub float 1.000000e+00, %572
  %574 = call float @llvm.log2.f32(float %573) #8
  %575 = fmul float %574, 5.000000e+00
  %576 = call float @llvm.exp2.f32(float %575) #8
  %577 = fsub float 1.000000e+00, %576
  %578 = fmul float %36, %577
  %579 = fadd float %578, %576
  %580 = fmul float %40, %577
  %581 = fadd float %580, %576
  %582 = fmul float %44, %577
  %583 = fadd float %582, %576
  %584 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %585 = call float @llvm.amdgcn.rcp.f32(float %584) #8
  %586 = fmul float %585, 2.000000e+00
  %587 = call float @llvm.log2.f32(float %566) #8
  %588 = fmul float %587, %586
  %589 = call float @llvm.exp2.f32(float %588) #8
  %590 = fmul float %579, %589
  %591 = fmul float %581, %589
  %592 = fmul float %583, %589
  %593 = fadd float %36, %590
  %594 = fadd float %40, %591
  %595 = fadd float %44, %592
  %596 = fsub float 1.000000e+00, %543
  %597 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %596) #8
  %598 = fmul float %597, -2.000000e+00
  %599 = fadd float %598, 3.000000e+00
  %600 = fmul float %597, %599
  %601 = fmul float %597, %600
  %602 = fmul float %230, %601
  %603 = fmul float %.in21, %548
  %604 = fmul float %.in20, %547
  %605 = fadd float %603, %604
  %606 = fmul float %.in, %546
  %607 = fadd float %605, %606
  %608 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %607) #8
  %609 = fmul float %602, %608
  %610 = fmul float %593, %609
  %611 = fmul float %594, %609
  %612 = fmul float %595, %609
  %613 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 224, i32 0) #8
  %614 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 228, i32 0) #8
  %615 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 232, i32 0) #8
  %616 = fmul float %610, %613
  %617 = fmul float %611, %614
  %618 = fmul float %612, %615
  %619 = fadd float %527, %616
  %620 = fadd float %526, %617
  %621 = fadd float %525, %618
  br label %endif20

endif20:                                          ; preds = %if19, %if20
  %622 = phi float [ %621, %if20 ], [ %525, %if19 ]
  %623 = phi float [ %620, %if20 ], [ %526, %if19 ]
  %624 = phi float [ %619, %if20 ], [ %527, %if19 ]
  %625 = icmp sgt i32 %236, 4
  br i1 %625, label %if23, label %endif7

if23:                                             ; preds = %endif20
  %626 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 240, i32 0) #8
  %627 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 244, i32 0) #8
  %628 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 248, i32 0) #8
  %629 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 252, i32 0) #8
  %630 = fsub float %626, %70
  %631 = fsub float %627, %73
  %632 = fsub float %628, %76
  %633 = fmul float %632, %632
  %634 = fmul float %631, %631
  %635 = fadd float %633, %634
  %636 = fmul float %630, %630
  %637 = fadd float %635, %636
  %638 = call float @llvm.sqrt.f32(float %637) #8
  %639 = call float @llvm.amdgcn.rcp.f32(float %629) #8
  %640 = fmul float %638, %639
  %641 = fcmp ule float %640, 1.000000e+00
  br i1 %641, label %if24, label %endif24

if24:                                             ; preds = %if23
  %642 = call float @llvm.amdgcn.rsq.f32(float %637) #8
  %643 = fmul float %630, %642
  %644 = fmul float %631, %642
  %645 = fmul float %632, %642
  %646 = fadd float %643, %84
  %647 = fadd float %644, %85
  %648 = fadd float %645, %86
  %649 = fmul float %648, %648
  %650 = fmul float %647, %647
  %651 = fadd float %649, %650
  %652 = fmul float %646, %646
  %653 = fadd float %651, %652
  %654 = call float @llvm.amdgcn.rsq.f32(float %653) #8
  %655 = fmul float %646, %654
  %656 = fmul float %647, %654
  %657 = fmul float %648, %654
  %658 = fmul float %.in21, %657
  %659 = fmul float %.in20, %656
  %660 = fadd float %658, %659
  %661 = fmul float %.in, %655
  %662 = fadd float %660, %661
  %663 = call float @llvm.maxnum.f32(float %662, float 0.000000e+00) #8
  %664 = fmul float %.in21, %86
  %665 = fmul float %.in20, %85
  %666 = fadd float %664, %665
  %667 = fmul float %.in, %84
  %668 = fadd float %666, %667
  %669 = call float @llvm.maxnum.f32(float %668, float 0.000000e+00) #8
  %670 = fsub float 1.000000e+00, %669
  %671 = call float @llvm.log2.f32(float %670) #8
  %672 = fmul float %671, 5.000000e+00
  %673 = call float @llvm.exp2.f32(float %672) #8
  %674 = fsub float 1.000000e+00, %673
  %675 = fmul float %36, %674
  %676 = fadd float %675, %673
  %677 = fmul float %40, %674
  %678 = fadd float %677, %673
  %679 = fmul float %44, %674
  %680 = fadd float %679, %673
  %681 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %682 = call float @llvm.amdgcn.rcp.f32(float %681) #8
  %683 = fmul float %682, 2.000000e+00
  %684 = call float @llvm.log2.f32(float %663) #8
  %685 = fmul float %684, %683
  %686 = call float @llvm.exp2.f32(float %685) #8
  %687 = fmul float %676, %686
  %688 = fmul float %678, %686
  %689 = fmul float %680, %686
  %690 = fadd float %36, %687
  %691 = fadd float %40, %688
  %692 = fadd float %44, %689
  %693 = fsub float 1.000000e+00, %640
  %694 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %693) #8
  %695 = fmul float %694, -2.000000e+00
  %696 = fadd float %695, 3.000000e+00
  %697 = fmul float %694, %696
  %698 = fmul float %694, %697
  %699 = fmul float %230, %698
  %700 = fmul float %.in21, %645
  %701 = fmul float %.in20, %644
  %702 = fadd float %700, %701
  %703 = fmul float %.in, %643
  %704 = fadd float %702, %703
  %705 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %704) #8
  %706 = fmul float %699, %705
  %707 = fmul float %690, %706
  %708 = fmul float %691, %706
  %709 = fmul float %692, %706
  %710 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 256, i32 0) #8
  %711 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 260, i32 0) #8
  %712 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 264, i32 0) #8
  %713 = fmul float %707, %710
  %714 = fmul float %708, %711
  %715 = fmul float %709, %712
  %716 = fadd float %624, %713
  %717 = fadd float %623, %714
  %718 = fadd float %622, %715
  br label %endif24

endif24:                                          ; preds = %if23, %if24
  %719 = phi float [ %718, %if24 ], [ %622, %if23 ]
  %720 = phi float [ %717, %if24 ], [ %623, %if23 ]
  %721 = phi float [ %716, %if24 ], [ %624, %if23 ]
  %722 = icmp sgt i32 %236, 5
  br i1 %722, label %if27, label %endif7

if27:                                             ; preds = %endif24
  %723 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 272, i32 0) #8
  %724 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 276, i32 0) #8
  %725 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 280, i32 0) #8
  %726 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 284, i32 0) #8
  %727 = fsub float %723, %70
  %728 = fsub float %724, %73
  %729 = fsub float %725, %76
  %730 = fmul float %729, %729
  %731 = fmul float %728, %728
  %732 = fadd float %730, %731
  %733 = fmul float %727, %727
  %734 = fadd float %732, %733
  %735 = call float @llvm.sqrt.f32(float %734) #8
  %736 = call float @llvm.amdgcn.rcp.f32(float %726) #8
  %737 = fmul float %735, %736
  %738 = fcmp ule float %737, 1.000000e+00
  br i1 %738, label %if28, label %endif28

if28:                                             ; preds = %if27
  %739 = call float @llvm.amdgcn.rsq.f32(float %734) #8
  %740 = fmul float %727, %739
  %741 = fmul float %728, %739
  %742 = fmul float %729, %739
  %743 = fadd float %740, %84
  %744 = fadd float %741, %85
  %745 = fadd float %742, %86
  %746 = fmul float %745, %745
  %747 = fmul float %744, %744
  %748 = fadd float %746, %747
  %749 = fmul float %743, %743
  %750 = fadd float %748, %749
  %751 = call float @llvm.amdgcn.rsq.f32(float %750) #8
  %752 = fmul float %743, %751
  %753 = fmul float %744, %751
  %754 = fmul float %745, %751
  %755 = fmul float %.in21, %754
  %756 = fmul float %.in20, %753
  %757 = fadd float %755, %756
  %758 = fmul float %.in, %752
  %759 = fadd float %757, %758
  %760 = call float @llvm.maxnum.f32(float %759, float 0.000000e+00) #8
  %761 = fmul float %.in21, %86
  %762 = fmul float %.in20, %85
  %763 = fadd float %761, %762
  %764 = fmul float %.in, %84
  %765 = fadd float %763, %764
  %766 = call float @llvm.maxnum.f32(float %765, float 0.000000e+00) #8
  %767 = fsub float 1.000000e+00, %766
  %768 = call float @llvm.log2.f32(float %767) #8
  %769 = fmul float %768, 5.000000e+00
  %770 = call float @llvm.exp2.f32(float %769) #8
  %771 = fsub float 1.000000e+00, %770
  %772 = fmul float %36, %771
  %773 = fadd float %772, %770
  %774 = fmul float %40, %771
  %775 = fadd float %774, %770
  %776 = fmul float %44, %771
  %777 = fadd float %776, %770
  %778 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %779 = call float @llvm.amdgcn.rcp.f32(float %778) #8
  %780 = fmul float %779, 2.000000e+00
  %781 = call float @llvm.log2.f32(float %760) #8
  %782 = fmul float %781, %780
  %783 = call float @llvm.exp2.f32(float %782) #8
  %784 = fmul float %773, %783
  %785 = fmul float %775, %783
  %786 = fmul float %777, %783
  %787 = fadd float %36, %784
  %788 = fadd float %40, %785
  %789 = fadd float %44, %786
  %790 = fsub float 1.000000e+00, %737
  %791 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %790) #8
  %792 = fmul float %791, -2.000000e+00
  %793 = fadd float %792, 3.000000e+00
  %794 = fmul float %791, %793
  %795 = fmul float %791, %794
  %796 = fmul float %230, %795
  %797 = fmul float %.in21, %742
  %798 = fmul float %.in20, %741
  %799 = fadd float %797, %798
  %800 = fmul float %.in, %740
  %801 = fadd float %799, %800
  %802 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %801) #8
  %803 = fmul float %796, %802
  %804 = fmul float %787, %803
  %805 = fmul float %788, %803
  %806 = fmul float %789, %803
  %807 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 288, i32 0) #8
  %808 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 292, i32 0) #8
  %809 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 296, i32 0) #8
  %810 = fmul float %804, %807
  %811 = fmul float %805, %808
  %812 = fmul float %806, %809
  %813 = fadd float %721, %810
  %814 = fadd float %720, %811
  %815 = fadd float %719, %812
  br label %endif28

endif28:                                          ; preds = %if27, %if28
  %816 = phi float [ %815, %if28 ], [ %719, %if27 ]
  %817 = phi float [ %814, %if28 ], [ %720, %if27 ]
  %818 = phi float [ %813, %if28 ], [ %721, %if27 ]
  %819 = icmp sgt i32 %236, 6
  br i1 %819, label %if31, label %endif7

if31:                                             ; preds = %endif28
  %820 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 304, i32 0) #8
  %821 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 308, i32 0) #8
  %822 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 312, i32 0) #8
  %823 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 316, i32 0) #8
  %824 = fsub float %820, %70
  %825 = fsub float %821, %73
  %826 = fsub float %822, %76
  %827 = fmul float %826, %826
  %828 = fmul float %825, %825
  %829 = fadd float %827, %828
  %830 = fmul float %824, %824
  %831 = fadd float %829, %830
  %832 = call float @llvm.sqrt.f32(float %831) #8
  %833 = call float @llvm.amdgcn.rcp.f32(float %823) #8
  %834 = fmul float %832, %833
  %835 = fcmp ule float %834, 1.000000e+00
  br i1 %835, label %if32, label %endif32

if32:                                             ; preds = %if31
  %836 = call float @llvm.amdgcn.rsq.f32(float %831) #8
  %837 = fmul float %824, %836
  %838 = fmul float %825, %836
  %839 = fmul float %826, %836
  %840 = fadd float %837, %84
  %841 = fadd float %838, %85
  %842 = fadd float %839, %86
  %843 = fmul float %842, %842
  %844 = fmul float %841, %841
  %845 = fadd float %843, %844
  %846 = fmul float %840, %840
  %847 = fadd float %845, %846
  %848 = call float @llvm.amdgcn.rsq.f32(float %847) #8
  %849 = fmul float %840, %848
  %850 = fmul float %841, %848
  %851 = fmul float %842, %848
  %852 = fmul float %.in21, %851
  %853 = fmul float %.in20, %850
  %854 = fadd float %852, %853
  %855 = fmul float %.in, %849
  %856 = fadd float %854, %855
  %857 = call float @llvm.maxnum.f32(float %856, float 0.000000e+00) #8
  %858 = fmul float %.in21, %86
  %859 = fmul float %.in20, %85
  %860 = fadd float %858, %859
  %861 = fmul float %.in, %84
  %862 = fadd float %860, %861
  %863 = call float @llvm.maxnum.f32(float %862, float 0.000000e+00) #8
  %864 = fsub float 1.000000e+00, %863
  %865 = call float @llvm.log2.f32(float %864) #8
  %866 = fmul float %865, 5.000000e+00
  %867 = call float @llvm.exp2.f32(float %866) #8
  %868 = fsub float 1.000000e+00, %867
  %869 = fmul float %36, %868
  %870 = fadd float %869, %867
  %871 = fmul float %40, %868
  %872 = fadd float %871, %867
  %873 = fmul float %44, %868
  %874 = fadd float %873, %867
  %875 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %876 = call float @llvm.amdgcn.rcp.f32(float %875) #8
  %877 = fmul float %876, 2.000000e+00
  %878 = call float @llvm.log2.f32(float %857) #8
  %879 = fmul float %878, %877
  %880 = call float @llvm.exp2.f32(float %879) #8
  %881 = fmul float %870, %880
  %882 = fmul float %872, %880
  %883 = fmul float %874, %880
  %884 = fadd float %36, %881
  %885 = fadd float %40, %882
  %886 = fadd float %44, %883
  %887 = fsub float 1.000000e+00, %834
  %888 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %887) #8
  %889 = fmul float %888, -2.000000e+00
  %890 = fadd float %889, 3.000000e+00
  %891 = fmul float %888, %890
  %892 = fmul float %888, %891
  %893 = fmul float %230, %892
  %894 = fmul float %.in21, %839
  %895 = fmul float %.in20, %838
  %896 = fadd float %894, %895
  %897 = fmul float %.in, %837
  %898 = fadd float %896, %897
  %899 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %898) #8
  %900 = fmul float %893, %899
  %901 = fmul float %884, %900
  %902 = fmul float %885, %900
  %903 = fmul float %886, %900
  %904 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 320, i32 0) #8
  %905 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 324, i32 0) #8
  %906 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 328, i32 0) #8
  %907 = fmul float %901, %904
  %908 = fmul float %902, %905
  %909 = fmul float %903, %906
  %910 = fadd float %818, %907
  %911 = fadd float %817, %908
  %912 = fadd float %816, %909
  br label %endif32

endif32:                                          ; preds = %if31, %if32
  %913 = phi float [ %912, %if32 ], [ %816, %if31 ]
  %914 = phi float [ %911, %if32 ], [ %817, %if31 ]
  %915 = phi float [ %910, %if32 ], [ %818, %if31 ]
  %916 = icmp sgt i32 %236, 7
  br i1 %916, label %if35, label %endif7

if35:                                             ; preds = %endif32
  %917 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 336, i32 0) #8
  %918 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 340, i32 0) #8
  %919 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 344, i32 0) #8
  %920 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 348, i32 0) #8
  %921 = fsub float %917, %70
  %922 = fsub float %918, %73
  %923 = fsub float %919, %76
  %924 = fmul float %923, %923
  %925 = fmul float %922, %922
  %926 = fadd float %924, %925
  %927 = fmul float %921, %921
  %928 = fadd float %926, %927
  %929 = call float @llvm.sqrt.f32(float %928) #8
  %930 = call float @llvm.amdgcn.rcp.f32(float %920) #8
  %931 = fmul float %929, %930
  %932 = fcmp ule float %931, 1.000000e+00
  br i1 %932, label %if36, label %endif36

if36:                                             ; preds = %if35
  %933 = call float @llvm.amdgcn.rsq.f32(float %928) #8
  %934 = fmul float %921, %933
  %935 = fmul float %922, %933
  %936 = fmul float %923, %933
  %937 = fadd float %934, %84
  %938 = fadd float %935, %85
  %939 = fadd float %936, %86
  %940 = fmul float %939, %939
  %941 = fmul float %938, %938
  %942 = fadd float %940, %941
  %943 = fmul float %937, %937
  %944 = fadd float %942, %943
  %945 = call float @llvm.amdgcn.rsq.f32(float %944) #8
  %946 = fmul float %937, %945
  %947 = fmul float %938, %945
  %948 = fmul float %939, %945
  %949 = fmul float %.in21, %948
  %950 = fmul float %.in20, %947
  %951 = fadd float %949, %950
  %952 = fmul float %.in, %946
  %953 = fadd float %951, %952
  %954 = call float @llvm.maxnum.f32(float %953, float 0.000000e+00) #8
  %955 = fmul float %.in21, %86
  %956 = fmul float %.in20, %85
  %957 = fadd float %955, %956
  %958 = fmul float %.in, %84
  %959 = fadd float %957, %958
  %960 = call float @llvm.maxnum.f32(float %959, float 0.000000e+00) #8
  %961 = fsub float 1.000000e+00, %960
  %962 = call float @llvm.log2.f32(float %961) #8
  %963 = fmul float %962, 5.000000e+00
  %964 = call float @llvm.exp2.f32(float %963) #8
  %965 = fsub float 1.000000e+00, %964
  %966 = fmul float %36, %965
  %967 = fadd float %966, %964
  %968 = fmul float %40, %965
  %969 = fadd float %968, %964
  %970 = fmul float %44, %965
  %971 = fadd float %970, %964
  %972 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 96, i32 0) #8
  %973 = call float @llvm.amdgcn.rcp.f32(float %972) #8
  %974 = fmul float %973, 2.000000e+00
  %975 = call float @llvm.log2.f32(float %954) #8
  %976 = fmul float %975, %974
  %977 = call float @llvm.exp2.f32(float %976) #8
  %978 = fmul float %967, %977
  %979 = fmul float %969, %977
  %980 = fmul float %971, %977
  %981 = fadd float %36, %978
  %982 = fadd float %40, %979
  %983 = fadd float %44, %980
  %984 = fsub float 1.000000e+00, %931
  %985 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %984) #8
  %986 = fmul float %985, -2.000000e+00
  %987 = fadd float %986, 3.000000e+00
  %988 = fmul float %985, %987
  %989 = fmul float %985, %988
  %990 = fmul float %230, %989
  %991 = fmul float %.in21, %936
  %992 = fmul float %.in20, %935
  %993 = fadd float %991, %992
  %994 = fmul float %.in, %934
  %995 = fadd float %993, %994
  %996 = call float @llvm.amdgcn.fmed3.f32(float 0.000000e+00, float 1.000000e+00, float %995) #8
  %997 = fmul float %990, %996
  %998 = fmul float %981, %997
  %999 = fmul float %982, %997
  %1000 = fmul float %983, %997
  %1001 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 352, i32 0) #8
  %1002 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 356, i32 0) #8
  %1003 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 360, i32 0) #8
  %1004 = fmul float %998, %1001
  %1005 = fmul float %999, %1002
  %1006 = fmul float %1000, %1003
  %1007 = fadd float %915, %1004
  %1008 = fadd float %914, %1005
  %1009 = fadd float %913, %1006
  br label %endif36

endif36:                                          ; preds = %if35, %if36
  %1010 = phi float [ %1009, %if36 ], [ %913, %if35 ]
  %1011 = phi float [ %1008, %if36 ], [ %914, %if35 ]
  %1012 = phi float [ %1007, %if36 ], [ %915, %if35 ]
  %1013 = call float @llvm.sqrt.f32(float 0x7FF8000000000000) #8
  %1014 = call float @llvm.amdgcn.rcp.f32(float undef) #8
  %1015 = fmul float %1013, %1014
  %1016 = fcmp ule float %1015, 1.000000e+00
  br label %loop39

loop39:                                           ; preds = %endif43, %endif36
  %1017 = phi i32 [ 8, %endif36 ], [ %1024, %endif43 ]
  %1018 = phi float [ %1010, %endif36 ], [ %1021, %endif43 ]
  %1019 = phi float [ %1011, %endif36 ], [ %1022, %endif43 ]
  %1020 = phi float [ %1012, %endif36 ], [ %1023, %endif43 ]
  %.not26 = icmp slt i32 %1017, %236
  br i1 %.not26, label %endif40, label %endif7

endif40:                                          ; preds = %loop39
  br i1 %1016, label %if43, label %endif43

if43:                                             ; preds = %endif40
  br label %endif43

endif43:                                          ; preds = %endif40, %if43
  %1021 = phi float [ 0x7FF8000000000000, %if43 ], [ %1018, %endif40 ]
  %1022 = phi float [ 0x7FF8000000000000, %if43 ], [ %1019, %endif40 ]
  %1023 = phi float [ 0x7FF8000000000000, %if43 ], [ %1020, %endif40 ]
  %1024 = add i32 %1017, 1
  br label %loop39

endif7:                                           ; preds = %endif4, %endif12, %endif20, %endif28, %loop39, %endif32, %endif24, %endif16, %endif8
  %1025 = phi float [ %1020, %loop39 ], [ %915, %endif32 ], [ %818, %endif28 ], [ %721, %endif24 ], [ %624, %endif20 ], [ %527, %endif16 ], [ %430, %endif12 ], [ %333, %endif8 ], [ %232, %endif4 ]
  %1026 = phi float [ %1019, %loop39 ], [ %914, %endif32 ], [ %817, %endif28 ], [ %720, %endif24 ], [ %623, %endif20 ], [ %526, %endif16 ], [ %429, %endif12 ], [ %332, %endif8 ], [ %233, %endif4 ]
  %1027 = phi float [ %1018, %loop39 ], [ %913, %endif32 ], [ %816, %endif28 ], [ %719, %endif24 ], [ %622, %endif20 ], [ %525, %endif16 ], [ %428, %endif12 ], [ %331, %endif8 ], [ %234, %endif4 ]
  %1028 = call float @llvm.sqrt.f32(float %82) #8
  %1029 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 64, i32 0) #8
  %1030 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 68, i32 0) #8
  %1031 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 72, i32 0) #8
  %1032 = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %65, i32 76, i32 0) #8
  %1033 = fmul float %1032, 0xBFF7154760000000
  %1034 = fmul float %1033, %1028
  %1035 = call float @llvm.exp2.f32(float %1034) #8
  %1036 = fsub float %1025, %1029
  %1037 = fmul float %1035, %1036
  %1038 = fadd float %1029, %1037
  %1039 = fsub float %1026, %1030
  %1040 = fmul float %1035, %1039
  %1041 = fadd float %1030, %1040
  %1042 = fsub float %1027, %1031
  %1043 = fmul float %1035, %1042
  %1044 = fadd float %1031, %1043
  %1045 = fadd float %1038, 1.000000e+00
  %1046 = fadd float %1041, 1.000000e+00
  %1047 = fadd float %1044, 1.000000e+00
  %1048 = call float @llvm.amdgcn.rcp.f32(float %1045) #8
  %1049 = fmul float %1038, %1048
  %1050 = call float @llvm.amdgcn.rcp.f32(float %1046) #8
  %1051 = fmul float %1041, %1050
  %1052 = call float @llvm.amdgcn.rcp.f32(float %1047) #8
  %1053 = fmul float %1044, %1052
  %1054 = call float @llvm.log2.f32(float %1049) #8
  %1055 = fmul float %1054, 0x3FDD1745E0000000
  %1056 = call float @llvm.exp2.f32(float %1055) #8
  %1057 = call float @llvm.log2.f32(float %1051) #8
  %1058 = fmul float %1057, 0x3FDD1745E0000000
  %1059 = call float @llvm.exp2.f32(float %1058) #8
  %1060 = call float @llvm.log2.f32(float %1053) #8
  %1061 = fmul float %1060, 0x3FDD1745E0000000
  %1062 = call float @llvm.exp2.f32(float %1061) #8
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %1056, float %1059, float %1062, float %48, i1 true, i1 true) #6
  ret void
}

; Function Attrs: nounwind readnone speculatable willreturn
declare align 4 ptr addrspace(4) @llvm.amdgcn.implicit.buffer.ptr() #1

; Function Attrs: nounwind readnone speculatable willreturn
declare float @llvm.amdgcn.interp.p1(float, i32 immarg, i32 immarg, i32) #1

; Function Attrs: nounwind readnone speculatable willreturn
declare float @llvm.amdgcn.interp.p2(float, float, i32 immarg, i32 immarg, i32) #1

; Function Attrs: nounwind readonly willreturn
declare <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 immarg, float, float, <8 x i32>, <4 x i32>, i1 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: nounwind readnone speculatable willreturn
declare float @llvm.amdgcn.rsq.f32(float) #1

; Function Attrs: nounwind readnone willreturn
declare float @llvm.amdgcn.s.buffer.load.f32(<4 x i32>, i32, i32 immarg) #3

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare float @llvm.sqrt.f32(float) #4

; Function Attrs: convergent nounwind readnone willreturn
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: nounwind readnone speculatable willreturn
declare float @llvm.amdgcn.wqm.f32(float) #1

; Function Attrs: nounwind readnone speculatable willreturn
declare float @llvm.amdgcn.rcp.f32(float) #1

; Function Attrs: nounwind readonly willreturn
declare <4 x float> @llvm.amdgcn.image.sample.c.2d.v4f32.f32(i32 immarg, float, float, float, <8 x i32>, <4 x i32>, i1 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: nounwind
declare void @llvm.amdgcn.kill(i1) #6

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare float @llvm.maxnum.f32(float, float) #4

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare float @llvm.log2.f32(float) #4

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare float @llvm.exp2.f32(float) #4

; Function Attrs: nounwind readnone speculatable willreturn
declare float @llvm.amdgcn.fmed3.f32(float, float, float) #1

; Function Attrs: inaccessiblememonly nounwind willreturn writeonly
declare void @llvm.amdgcn.exp.f32(i32 immarg, i32 immarg, float, float, float, float, i1 immarg, i1 immarg) #7

attributes #0 = { "amdgpu-32bit-address-high-bits"="0xffff8000" "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+DumpCode,-promote-alloca" }
attributes #1 = { nounwind readnone speculatable willreturn }
attributes #2 = { nounwind readonly willreturn }
attributes #3 = { nounwind readnone willreturn }
attributes #4 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #5 = { convergent nounwind readnone willreturn }
attributes #6 = { nounwind }
attributes #7 = { inaccessiblememonly nounwind willreturn writeonly }
attributes #8 = { nounwind readnone }
attributes #9 = { convergent nounwind readnone }

!0 = !{}
